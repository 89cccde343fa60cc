/* A module that registers memory through its own link to the driver. */
#include "cuda_api.h"

int register_memory(void *memory, size_t size)
{
    return cuMemHostRegister_v2(memory, size, 0);
}
