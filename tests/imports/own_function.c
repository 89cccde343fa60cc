/* Defines a function of the runtime as an indirect one, and calls it. */
#include <stdio.h>

static int own(void)
{
    return 77;
}

__attribute__((used)) static __typeof__(&own) choose(void)
{
    return own;
}

int cudaDeviceReset(void) __attribute__((ifunc("choose")));

void ask(void)
{
    printf("%d %d\n", cudaDeviceReset(), cudaDeviceReset());
}
