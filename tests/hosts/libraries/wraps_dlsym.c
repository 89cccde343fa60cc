/* Wraps dlsym and cuGetProcAddress, to hand out a cuDeviceGetAttribute that adds 7. It goes
 * straight to libc's dlsym or, with CHAIN set, to the next preload's. */
#include "cuda_api.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static __typeof__(&cuDeviceGetAttribute) real_attribute;
static __typeof__(&cuGetProcAddress_v2) real_get_address;

static int attribute(int *out, int number, int device)
{
    int code = real_attribute(out, number, device);
    if (code == 0)
        *out += 7;
    return code;
}

static void *wrap(const char *name, void *real);

static int get_address(const char *name, void **out, int version, uint64_t flags, int *found)
{
    int code = real_get_address(name, out, version, flags, found);
    *out = wrap(name, *out);
    return code;
}

static void *wrap(const char *name, void *real)
{
    if (real && strcmp(name, "cuDeviceGetAttribute") == 0) {
        real_attribute = real;
        return attribute;
    }
    if (real && strstr(name, "cuGetProcAddress")) {
        real_get_address = real;
        return get_address;
    }
    return real;
}

void *dlsym(void *handle, const char *name)
{
    __typeof__(&dlsym) next =
        dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5") ?: dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
    if (getenv("CHAIN"))
        next = next(RTLD_NEXT, "dlsym");
    return wrap(name, next(handle, name));
}
