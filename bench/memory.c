/* memory N: asks N devices everything, then prints its private dirty bytes and its heap in use. */
#include "device.h"

#include <cuda_runtime_api.h>

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void ask_everything(int device)
{
    struct cudaDeviceProp properties;
    CUdevprop old_properties;
    char text[256];
    int value;
    MUST(cudaGetDeviceProperties(&properties, device));
    MUST(cudaGetDevice(&value));
    MUST(DRIVER(cuDeviceGetProperties)(&old_properties, device));
    MUST(DRIVER(cuDeviceGetName)(text, sizeof text, device));
    MUST(DRIVER(cuDeviceGetPCIBusId)(text, sizeof text, device));
    for (int attribute = 1; attribute < CU_DEVICE_ATTRIBUTE_MAX; attribute++)
        DRIVER(cuDeviceGetAttribute)(&value, attribute, device);
}

/* "Private_Dirty" would also count a freshly built file's pages that await the disk. */
static long private_dirty_bytes(void)
{
    static const char field[] = "Anonymous:";
    FILE *maps = fopen("/proc/self/smaps", "r");
    MUST(maps == NULL);
    long kilobytes = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        if (strncmp(line, field, strlen(field)) == 0)
            kilobytes += strtol(line + strlen(field), NULL, 10);
    fclose(maps);
    return kilobytes * 1024;
}

int main(int argc, char **argv)
{
    for (int device = 0; argc == 2 && device < strtol(argv[1], NULL, 10); device++)
        ask_everything(device);
    struct mallinfo heap = mallinfo();
    printf("%ld %d\n", private_dirty_bytes(), heap.uordblks + heap.hblkhd);
}
