/* Asks for a clock 100 times. */
#include <cuda.h>

int main(void)
{
    int clock, failed = cuInit(0) != CUDA_SUCCESS;
    for (int i = 0; i < 100; i++)
        failed |= cuDeviceGetAttribute(&clock, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 0) != CUDA_SUCCESS;
    return failed;
}
