/* Loads NVML, starts it, asks for a device's name, shuts it down and closes it, as go-nvml does. */
#include "harness.h"

#include <dlfcn.h>
#include <nvml.h>

#define NVML(name) ((__typeof__(name) *)dlsym(library, #name))

static int ask_once(char *name)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_GLOBAL);
    nvmlDevice_t device;
    return !library || NVML(nvmlInit_v2)() || NVML(nvmlDeviceGetHandleByIndex_v2)(0, &device) ||
           NVML(nvmlDeviceGetName)(device, name, NVML_DEVICE_NAME_V2_BUFFER_SIZE) ||
           NVML(nvmlShutdown)() || dlclose(library);
}

LOOP(restart, ask_once(out))

int main(int argc, char **argv)
{
    return serve((struct work[]){WORK(restart), {0}}, argc, argv);
}
