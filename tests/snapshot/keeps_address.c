/* Copies a driver function's address before cuInit, and calls it afterwards. */
#include "cuda_api.h"

#include <stdio.h>

int main(void)
{
    int (*volatile launch)(const void *kernel) = cuLaunchKernel;
    int started = cuInit(0);
    printf("%d %d\n", started, launch(NULL));
}
