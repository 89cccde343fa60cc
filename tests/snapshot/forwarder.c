/* A library that stands in front of the driver, and needs its own cuInit to find that. */
#include <dlfcn.h>

static void *driver;

int cuInit(unsigned flags)
{
    driver = dlopen("./real.so", RTLD_NOW);
    return ((int (*)(unsigned))dlsym(driver, "cuInit"))(flags);
}

int cuDeviceGetCount(int *count)
{
    return ((int (*)(int *))dlsym(driver, "cuDeviceGetCount"))(count);
}

int forwarder_is_ready(void)
{
    return driver != 0;
}
