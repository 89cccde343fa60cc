/* Links no driver, so the library must find the real function of each caller. */
#include "harness.h"

#include <dlfcn.h>

static int (*count_devices)(void *out, long calls);

static void from_module(void *out, long calls)
{
    MUST(count_devices(out, calls));
}

int main(int argc, char **argv)
{
    MUST(DRIVER(cuInit)(0));
    count_devices = dlsym(dlopen("libmodule.so", RTLD_NOW), "count_devices");
    return serve((struct work[]){WORK(from_module), {0}}, argc, argv);
}
