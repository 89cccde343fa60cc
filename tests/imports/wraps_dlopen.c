/* A preload that wraps dlopen, and looks the next one up each time. */
#include <dlfcn.h>

void *dlopen(const char *path, int flags)
{
    return ((__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(path, flags);
}
