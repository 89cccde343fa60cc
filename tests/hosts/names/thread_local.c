/* A library with a variable for each thread that has the name of a function of the driver. */
#include <stdio.h>

_Thread_local int cuInit = 6;

void run(void)
{
    printf("thread-local: %d\n", ++cuInit);
}
