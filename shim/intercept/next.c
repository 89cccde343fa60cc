#include "next.h"

#include "elf/symbols.h"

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

/* A failure leaves no dlerror. */
static void *find_next(const char *name, const char *version)
{
    typeof(&dlsym) libc_dlsym = dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC);
    void *found = version ? dlvsym(RTLD_NEXT, name, version) : libc_dlsym(RTLD_NEXT, name);
    if (!found)
        dlerror();
    return found;
}

void *next_definition(const char *name)
{
    return dlvsym ? find_next(name, UNVERSIONED) : definition_after_us(name);
}

/* dlsym ignores versions, and dlvsym ignores definitions that have none. */
bool libc_finds_next(const char *name, const char *version, const void *function)
{
    return !dlvsym || find_next(name, UNVERSIONED) == function ||
           (version && find_next(name, version) == function);
}
