/* Defines the same functions as vendor.c, and passes calls on through that library's table. */
#include "icd.h"

#include <dlfcn.h>
#include <stdio.h>

static int depth;

int clGetPlatformInfo(const struct dispatch *platform, unsigned what, size_t size, char *out,
                      size_t *length)
{
    int code = depth++ ? -1 : platform->get_info(platform, what, size, out, length);
    depth--;
    return code;
}

int clGetPlatformIDs(void)
{
    return -1;
}

static void ask(int binding)
{
    void *vendor = dlopen("vendor.so", binding);
    const struct dispatch *platform = dlsym(vendor, "dispatch");
    char name[16] = "nobody";
    int code = clGetPlatformInfo(platform, 0, sizeof name, name, NULL);
    printf("platform: %d %s %d\n", code, name, platform->count());
    dlclose(vendor);
}

void run(void)
{
    ask(RTLD_NOW);
    ask(RTLD_LAZY);
}
