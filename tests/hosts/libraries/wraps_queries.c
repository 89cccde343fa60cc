/* Wraps two queries, as a GPU sharing tool would, and marks their answers by adding 7. */
#include "cuda_api.h"

#include <dlfcn.h>

int cuDeviceGetAttribute(int *out, int attribute, int device)
{
    __typeof__(&cuDeviceGetAttribute) real = dlsym(dlopen("libcuda.so.1", RTLD_NOW), __func__);
    int code = real(out, attribute, device);
    if (code == 0)
        *out += 7;
    return code;
}

int cudaGetDeviceProperties(struct fake_properties *out, int device)
{
    __typeof__(&cudaGetDeviceProperties) next = dlsym(RTLD_NEXT, __func__);
    int code = next(out, device);
    if (code == 0)
        out->runtime += 7;
    return code;
}
