/* Tells by a weak reference whether there is a driver. */
#include "cuda_api.h"

#include <stdio.h>

#pragma weak cuInit
#pragma weak cuDeviceGetAttribute

void probe(void)
{
    int count = 0;
    for (int i = 0; cuInit && i < 10; i++)
        if (cuInit(0) == 0)
            cuDeviceGetAttribute(&count, 16, 0);
    printf("driver: %s %d\n", cuInit ? "there" : "NULL", count);
}
