/* Decides what a dlsym gives, and sees dlopen and dlclose.
 *
 * Sanitizers and allocators call dlsym while they start, before any constructor. So the way of an
 * unrelated name is not instrumented, and calls nothing that they could have replaced. */
#include "apis/hold.h"
#include "entry.h"
#include "loader/loads.h"
#include "loader/next.h"
#include "loader/scope.h"
#include "loader/unloads.h"
#include "start.h"

#include <dlfcn.h>

static void *(*_Atomic next_dlsym)(void *handle, const char *name);

/* Few characters occur in each of the first four places of "dlclose" and the table's names.
 * That rules out nearly all other names in a nanosecond or two. */
#define BIT(character) (1ULL << ((character)&63))

INLINE bool may_be_in_table(const char *name)
{
    // clang-format off
    static const uint64_t allowed[] = {
        BIT('d')
#define ROW(kind, name, ...) | BIT(#name[0])
#include "api/functions.def"
      , BIT('l')
#define ROW(kind, name, ...) | BIT(#name[1])
#include "api/functions.def"
      , BIT('c')
#define ROW(kind, name, ...) | BIT(#name[2])
#include "api/functions.def"
      , BIT('l')
#define ROW(kind, name, ...) | BIT(#name[3])
#include "api/functions.def"
    };
    // clang-format on
    return name && BIT(name[0]) & allowed[0] && BIT(name[1]) & allowed[1] &&
           BIT(name[2]) & allowed[2] && BIT(name[3]) & allowed[3];
}

/* In place of strcmp, which a sanitizer may have replaced with one that is not ready. */
static bool names_are_equal(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static enum function function_for(const char *name)
{
    if (process_started())
        return function_named(name);
    enum function function = 0;
    while (function < FUNCTION_COUNT && !names_are_equal(function_name(function), name))
        function++;
    return function;
}

static void *next_dlclose(void)
{
    static void *_Atomic next;
    if (!next)
        next = next_definition("dlclose");
    return next;
}

/* The first look tells the objects that this call may unload from those that come meanwhile. */
static int close_and_notice(void *handle)
{
    int (*next)(void *) = next_dlclose();
    hold_before_close();
    process_pause(); /* destructors must see their library's own answers as it shuts down */
    if (libraries)
        notice_unloads();
    int status = next(handle);
    if (libraries)
        notice_unloads();
    process_resume();
    return status;
}

EXPORTED int dlclose(void *handle) __attribute__((alias("close_and_notice")));

static void *give_back(void *result, const char *name)
{
    return result;
}

/* A failed search of the default scope is made again from the caller's frame, because dlerror then
 * names the caller. */
NOINLINE struct route route_with_care(void *handle, const char *name, const void *caller)
{
    if (!next_dlsym)
        next_dlsym = next_definition("dlsym");
    void *(*next)(void *, const char *) = next_dlsym;
    struct route untouched = {next, handle};
    if (!may_be_in_table(name))
        return untouched;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && names_are_equal(name, "dlclose")) {
        void *found = next(handle, name), *ours = close_and_notice; /* as Python unloads */
        return (struct route){give_back, found == next_dlclose() ? ours : found};
    }
    enum function function = function_for(name);
    if (function == FUNCTION_COUNT)
        return untouched;
    if (handle != RTLD_NEXT && !lookup_is_intercepted(function))
        return untouched;
    if (handle == RTLD_NEXT ||
        (handle == RTLD_DEFAULT && !scope_is_shared(caller, function_name(function)))) {
        lookup_passes_by(function);
        return untouched;
    }
    void *real = next(handle, name);
    if (!real && handle == RTLD_DEFAULT)
        return untouched;
    return (struct route){give_back, real ? lookup_result(function, real) : NULL};
}

struct route dlsym_route(void *handle, const char *name, const void *caller)
{
    void *(*next)(void *, const char *) = load_relaxed(&next_dlsym);
    if (likely(next && !may_be_in_table(name)))
        return (struct route){next, handle};
    return route_with_care(handle, name, caller);
}

/* A module that binds deeply reaches the vendors past every preload. */
static void announce_load(int flags)
{
    if (flags & RTLD_DEEPBIND && unseen_apis != EVERY_API) {
        unseen_apis = EVERY_API;
        lookup_passes_by(FN_nvmlShutdown);
        lookup_passes_by(FN_cnrtDestroy);
    }
    loads_announced++;
}

struct route dlopen_route(const char *path, int flags)
{
    announce_load(flags);
    return (struct route){next_dlopen(), path};
}

struct route dlmopen_route(const void *namespace, const char *path, int flags)
{
    static void *_Atomic next;
    if (!next)
        next = next_definition("dlmopen");
    announce_load(flags);
    return (struct route){next, namespace};
}
