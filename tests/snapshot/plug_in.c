/* A module that exports nothing, and works from its constructor. */
#include "cuda_api.h"

#include <stdio.h>

__attribute__((constructor)) static void work(void)
{
    printf("plug-in -> %d \n", cuLaunchKernel(NULL));
}
