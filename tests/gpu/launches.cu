// A program as nvcc builds it by default, with a static runtime. It asks before every launch.
#include <cstdio>
#include <cstdlib>

__global__ void add_one(int *counts)
{
    counts[blockIdx.x]++;
}

static int count_multiprocessors()
{
    cudaDeviceProp gpu;
    int kilohertz = 0;
    cudaGetDeviceProperties(&gpu, 0);
    cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0); // the slow query
    return kilohertz > 0 ? gpu.multiProcessorCount : 0;
}

int main(int argc, char **argv)
{
    const int launches = argc > 1 ? atoi(argv[1]) : 100;
    const size_t size = count_multiprocessors() * sizeof(int);
    int *counts, first = 0;
    cudaMalloc(&counts, size);
    cudaMemset(counts, 0, size);
    for (int i = 0; i < launches; i++)
        add_one<<<count_multiprocessors(), 1>>>(counts);
    cudaMemcpy(&first, counts, sizeof first, cudaMemcpyDeviceToHost);
    cudaFree(counts);
    printf("%d launches of %zu blocks\n", first, size / sizeof(int));
    return cudaGetLastError() != cudaSuccess || first != launches;
}
