/* The smallest remedy for slow failures: a preload that answers the singular call with the plural.
 */
#include <cuda.h>

#include <dlfcn.h>

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr pointer)
{
    static __typeof__(&cuPointerGetAttributes) plural;
    if (!plural)
        plural = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuPointerGetAttributes");
    unsigned type = 0;
    CUpointer_attribute attributes[] = {attribute, CU_POINTER_ATTRIBUTE_MEMORY_TYPE};
    CUresult status = plural(2, attributes, (void *[]){data, &type}, pointer);
    return status ? status : type ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
