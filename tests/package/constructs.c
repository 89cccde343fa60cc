/* Tells in which order its parts ran. */
#include <stdio.h>

__attribute__((constructor)) static void before(void)
{
    printf("constructor ");
}

__attribute__((destructor)) static void after(void)
{
    puts("destructor");
}

int main(void)
{
    printf("main ");
}
