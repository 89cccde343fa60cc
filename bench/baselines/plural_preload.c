/* The smallest remedy for slow failures: a preload that answers the singular call with the plural.
 */
#include <cuda.h>

#include <dlfcn.h>

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr pointer)
{
    static __typeof__(&cuPointerGetAttributes) plural;
    if (!plural)
        plural = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuPointerGetAttributes");
    return plural(1, &attribute, &data, pointer);
}
