/* Another interposer, which reaches the driver through libc's own dlsym. */
#include "cuda_api.h"

#include <dlfcn.h>

int register_memory(void *memory, size_t size)
{
    __typeof__(dlsym) *libc_dlsym = dlsym(dlopen("libc.so.6", RTLD_NOW), "dlsym");
    __typeof__(cuMemHostRegister_v2) *real =
        libc_dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemHostRegister_v2");
    return real(memory, size, 0);
}

int cuMemHostRegister_v2(void *memory, size_t size, unsigned flags)
{
    return flags ? INVALID_VALUE : register_memory(memory, size);
}
