/* For MemorySanitizer: a clean program that leaves uninitialised stack under each of its queries.
 */
#include "fake.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

int get_properties(struct fake_properties *out, int device) __asm__("cudaGetDeviceProperties_v2");

static __attribute__((noinline)) void dirty(void)
{
    char unwritten[60000];
    __asm__ volatile("" : : "r"(unwritten) : "memory");
}

int main(void)
{
    /* The sanitizer does not see the driver's writes either, so these start as initialised. */
    struct fake_properties properties = {0};
    int clock = 0, failed = 0;
    for (int i = 0; i < 40; i++) {
        dirty();
        failed |= get_properties(&properties, 0);
        dirty();
        failed |= (int)cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, 0);
        fake_set(0, FAKE_CLOCK, 1000 + i);
    }
    if (clock > 0 && properties.multiprocessors > 0)
        puts(properties.name);
    dirty();
    return failed;
}
