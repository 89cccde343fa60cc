/* The runtime's steps that a short process takes besides those of tests/cuda. */
#include "cuda_api.h"
#include "steps.h"

STEP(runtime_count)
{
    say_number(cudaGetDeviceCount(out()));
}

STEP(runtime_version)
{
    say_number(cudaRuntimeGetVersion(out()));
}
