/* Links the driver and NVML. It is built in many ways, as a module and as a part of a program.
 * $AT_LOAD names a function below for the constructor to call. */
#include "cuda_api.h"
#include "vendor_api.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef BY_ADDRESS
#define CALL(name) (*(__typeof__(name) *volatile[]){name})
#else
#define CALL(name) name
#endif

static __typeof__(nvmlShutdown) *copied;

void ask(void)
{
    struct nvml_device *device = NULL;
    int count = 0, width = 0, code = CALL(cuInit)(0) ?: CALL(nvmlInit_v2)();
    code = code ?: CALL(nvmlDeviceGetHandleByIndex_v2)(0, &device);
    for (int i = 0; i < 10; i++)
        code = code
                   ?: CALL(cuDeviceGetAttribute)(&count, 16, 0)
                   ?: CALL(nvmlDeviceGetMemoryBusWidth)(device, &width);
    code = code ?: CALL(nvmlShutdown)();
    printf("%d %d, then %d\n", code, count, CALL(nvmlDeviceGetMemoryBusWidth)(device, &width));
}

void shut_down(void)
{
    printf("shut down: %d\n", copied ? copied() : CALL(nvmlShutdown)());
}

void count_devices(void)
{
    unsigned count;
    printf("count: %d\n", CALL(nvmlDeviceGetCount_v2)(&count));
}

void look_up(void)
{
    copied = dlsym(dlopen("libnvidia-ml.so.1", RTLD_NOW), "nvmlShutdown");
}

__attribute__((constructor)) static void on_load(void)
{
    const char *words = getenv("AT_LOAD") ?: "";
#ifdef BY_ADDRESS
    if (strstr(words, "copy"))
        copied = nvmlShutdown;
#endif
    if (strstr(words, "look_up"))
        look_up();
    if (strstr(words, "shut_down"))
        shut_down();
    if (strstr(words, "count_devices"))
        count_devices();
    int count;
    if (strstr(words, "attribute"))
        printf("attribute: %d\n", CALL(cuDeviceGetAttribute)(&count, 16, 0));
    extern void width(void) __attribute__((weak));
    if (strstr(words, "width"))
        width();
}

/* In place of the _init of the start files. */
void own_init(void)
{
}
