/* sum COUNT: adds the numbers from 1 to COUNT on the GPU, and fails if the sum is wrong. */
#include <stdlib.h>

__device__ NUMBER total;

__global__ void add_up(int count)
{
    for (int i = 1; i <= count; i++)
        total += i;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 1;
    NUMBER found;
    add_up<<<1, 1>>>(count);
    cudaError_t error = cudaMemcpyFromSymbol(&found, total, sizeof found);
    return error != cudaSuccess || found != count * (count + 1) / 2;
}
