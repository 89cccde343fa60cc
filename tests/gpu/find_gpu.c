/* Names the first GPU, or fails if this machine has no driver or no device. */
#include "device.h"

#include <stdio.h>

int main(void)
{
    char name[256];
    int version;
    if (!DRIVER(cuInit) || DRIVER(cuInit)(0) || DRIVER(cuDeviceGetName)(name, sizeof name, 0))
        return 1;
    MUST(DRIVER(cuDriverGetVersion)(&version));
    printf("%s, driver for CUDA %d.%d\n", name, version / 1000, version % 1000 / 10);
}
