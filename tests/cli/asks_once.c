/* Asks one question, whatever its arguments are. */
#include <cuda_runtime_api.h>

int main(void)
{
    int count;
    return cudaGetDeviceCount(&count);
}
