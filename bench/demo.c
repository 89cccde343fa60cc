/* An ordinary program that knows nothing of the cache: it sizes a grid for each of its batches,
 * and asks the GPU about itself every time. */
#include <cuda_runtime_api.h>

#include <stdio.h>

enum { BATCHES = 4000 };

int main(void)
{
    long blocks = 0;
    for (int batch = 1; batch <= BATCHES; batch++) {
        int device;
        struct cudaDeviceProp gpu;
        if (cudaGetDevice(&device) || cudaGetDeviceProperties(&gpu, device)) {
            fprintf(stderr, "the query failed with error %d\n", cudaGetLastError());
            return 1;
        }
        blocks += batch < gpu.multiProcessorCount ? batch : gpu.multiProcessorCount;
    }
    printf("%d batches in %ld blocks\n", BATCHES, blocks);
}
