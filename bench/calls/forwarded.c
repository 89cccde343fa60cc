/* Calls that the library only passes on, and lookups of the vendors' names. */
#include "harness.h"

#include <dlfcn.h>

static __typeof__(&cuDeviceGetCount) get_count;
static void *driver, *nvml;

LOOP(linked, cuDeviceGetCount(out))
LOOP(looked_up, get_count(out))
LOOP(find_cached, !dlsym(driver, "cuDeviceGetAttribute"))
LOOP(find_timed, !dlsym(driver, "cuDeviceGetCount"))
LOOP(find_long, !dlsym(nvml, "nvmlDeviceGetInforomConfigurationChecksum"))
LOOP(find_other, !dlsym(driver, "cuLaunchKernel"))
LOOP(find_default, !dlsym(RTLD_DEFAULT, "cuDeviceGetAttribute"))

static const struct work works[] = {
    WORK(linked),    WORK(looked_up),  WORK(find_cached),  WORK(find_timed),
    WORK(find_long), WORK(find_other), WORK(find_default), {0},
};

int main(int argc, char **argv)
{
    MUST(cuInit(0));
    get_count = DRIVER(cuDeviceGetCount);
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    return serve(works, argc, argv);
}
