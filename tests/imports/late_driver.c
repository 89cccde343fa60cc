/* As late_nvml.c, for the driver: it counts on the loader to keep that loaded. */
#include "cuda_api.h"

#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_GLOBAL);
    int count = 0, code = cuInit(0) ?: cuDeviceGetCount(&count);
    dlclose(driver);
    printf("%d %d\n", code, cuDeviceGetCount(&count));
}
