/* Sanitizers call dlsym while they start, so this is not instrumented. */
#include "next.h"

#include "scope.h"

#include <dlfcn.h>

#if defined(__x86_64__)
#define OLDEST_GLIBC "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define OLDEST_GLIBC "GLIBC_2.17"
#endif

/* Before glibc 2.34 these are in libdl, which we do not make every process load. The references
 * have no version, because with one, an old loader insists on finding them in libc. */
#pragma weak dlvsym
#pragma weak dlerror
__asm__(".symver dlvsym, dlvsym@");
__asm__(".symver dlerror, dlerror@");

void *libc_find_next(const char *name, const char *version)
{
    if (!dlvsym)
        return NULL;
    typeof(&dlsym) libc_dlsym = dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC);
    void *found = version ? dlvsym(RTLD_NEXT, name, version) : libc_dlsym(RTLD_NEXT, name);
    if (!found)
        dlerror();
    return found;
}

void *next_definition(const char *name)
{
    return dlvsym ? libc_find_next(name, NULL) : scope_next(name);
}
