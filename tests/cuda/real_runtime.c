/* Asks NVIDIA's own runtime, and prints the codes, the last errors and the bytes written. */
#include "cuda_api.h"

#include <stdio.h>
#include <string.h>

static union {
    struct fake_properties properties;
    int number;
    unsigned char bytes[2048];
} out;

static void show(const char *call, int code)
{
    printf("%s -> %d, last error %d,", call, code, cudaGetLastError());
    for (size_t i = 0; i < sizeof out; i++)
        if (out.bytes[i])
            printf(" %zu:%02x", i, out.bytes[i]);
    putchar('\n');
    memset(&out, 0, sizeof out);
}

#define SHOW(call) show(#call, call)

int main(void)
{
    for (int round = 0; round < 3; round++) {
        SHOW(cudaGetDeviceProperties(&out.properties, 0));
        SHOW(cudaGetDeviceProperties(&out.properties, -1));
        SHOW(cudaGetDeviceProperties(NULL, 0));
#ifdef HAS_V2
        SHOW(cudaGetDeviceProperties_v2(&out.properties, 0));
#endif
        SHOW(cudaGetDevice(&out.number));
        SHOW(cudaGetDevice(NULL));
        SHOW(cudaSetDevice(9999));
        SHOW(cudaDeviceGetAttribute(&out.number, FAKE_MULTIPROCESSORS, 0));
    }
}
