/* As go-nvml does it: NVML's functions are left undefined, and its library is loaded for each
 * session. The loader binds each function at its first call, and then keeps that library. */
#include "vendor_api.h"

#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    for (int i = 0; i < 10; i++) {
        void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_GLOBAL);
        struct nvml_device *device;
        int width = 0, code = nvmlInit_v2() ?: nvmlDeviceGetHandleByIndex_v2(0, &device);
        for (int j = 0; j < 10; j++)
            code = code ?: nvmlDeviceGetMemoryBusWidth(device, &width);
        printf("%d %d %d\n", code, width, nvmlShutdown());
        dlclose(library);
    }
    printf("%s\n", dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_NOLOAD) ? "loaded" : "gone");
}
