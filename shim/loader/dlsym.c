/* Sanitizers and allocators call dlsym while they start, before any constructor. So the way of an
 * unrelated name is not instrumented, and calls nothing that they could have replaced. */
#include "dlsym.h"

#include "dlclose.h"
#include "scope.h"
#include "thunks.h"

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

typedef void *dlsym_function(void *handle, const char *name);

static dlsym_function *_Atomic next_dlsym;

void *libc_find_next(const char *name, const char *version)
{
    if (!dlvsym)
        return NULL;
    dlsym_function *libc_dlsym = dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC);
    void *found = version ? dlvsym(RTLD_NEXT, name, version) : libc_dlsym(RTLD_NEXT, name);
    if (!found)
        dlerror();
    return found;
}

void *next_definition(const char *name)
{
    return dlvsym ? libc_find_next(name, NULL) : scope_next(name);
}

/* Every name in the table has at least six characters, and few characters occur in each place.
 * That rules out nearly all other names in a nanosecond or two. */
#define BIT(character) (1ULL << ((character)&63))
#define AT_0(name, ...) | BIT(#name[0])
#define AT_1(name, ...) | BIT(#name[1])
#define AT_2(name, ...) | BIT(#name[2])
#define AT_3(name, ...) | BIT(#name[3])
#define AT_4(name, ...) | BIT(#name[4])
#define AT_5(name, ...) | BIT(#name[5])
#define FITS(name, place) (BIT((name)[place]) & (0 FUNCTIONS(AT_##place) AT_##place(dlclose)))

INLINE bool may_be_in_table(const char *name)
{
    return name && FITS(name, 0) && FITS(name, 1) && FITS(name, 2) && FITS(name, 3) &&
           FITS(name, 4) && FITS(name, 5);
}

static bool is_same(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

enum function function_named(const char *name)
{
    enum function function = may_be_in_table(name) ? 0 : FUNCTION_COUNT;
    while (function < FUNCTION_COUNT && !is_same(function_info(function)->name, name))
        function++;
    return function;
}

static void *give_back(void *result, const char *name)
{
    return result;
}

/* A lookup that fails is made again from the caller's frame: dlerror names the caller. */
NOINLINE struct dlsym_route route_with_care(void *handle, const char *name, const void *caller)
{
    if (!next_dlsym)
        next_dlsym = next_definition("dlsym");
    struct dlsym_route untouched = {next_dlsym, handle};
    if (handle == RTLD_NEXT || !name)
        return untouched;
    bool is_dlclose = handle != RTLD_DEFAULT && is_same(name, "dlclose");
    enum function function = function_named(name);
    bool is_wanted = function != FUNCTION_COUNT && thunk_wanted(function) &&
                     (handle != RTLD_DEFAULT || scope_is_shared(caller, name));
    void *real = is_dlclose || is_wanted ? untouched.next(handle, name) : NULL;
    if (!real)
        return untouched;
    return (struct dlsym_route){give_back,
                                is_dlclose ? dlclose_in_place_of(real) : thunk_for(function, real)};
}

struct dlsym_route dlsym_route(void *handle, const char *name, const void *caller)
{
    dlsym_function *next = load_relaxed(&next_dlsym);
    if (likely(next && !may_be_in_table(name)))
        return (struct dlsym_route){next, handle};
    return route_with_care(handle, name, caller);
}
