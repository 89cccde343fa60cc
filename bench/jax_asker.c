/* Preloaded into JAX on a CPU, it asks the driver from many places in XLA, as the GPU plug-in does:
 * in one of each few thousand allocations. */
#include <cuda.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { ALLOCATIONS_A_QUERY = 2000, ATTRIBUTES = 100 };

void *allocate(size_t size) __asm__("_Znwm"); /* operator new */

void *allocate(size_t size)
{
    static atomic_uint allocations;
    unsigned number = allocations++;
    int value;
    if (number == 0)
        cuInit(0);
    if (number % ALLOCATIONS_A_QUERY == 0)
        cuDeviceGetAttribute(&value, 1 + number / ALLOCATIONS_A_QUERY % ATTRIBUTES, 0);
    return malloc(size);
}
