/* Linked with -Bsymbolic, so its default scope starts with itself. */
#include <dlfcn.h>
#include <stdio.h>

int cuDeviceGetName(void)
{
    return 77;
}

void run(void)
{
    int (*found)(long, long, long) = dlsym(RTLD_DEFAULT, "cuDeviceGetName");
    printf("%d\n", found(0, 0, 0));
}
