/* Decides what a dlsym gives, and sees dlopen and dlclose.
 *
 * Sanitizers and allocators call dlsym while they start, before any constructor. So the way of an
 * unrelated name is not instrumented, and calls nothing that they could have replaced. */
#include "elf/loads.h"
#include "elf/next.h"
#include "elf/scope.h"
#include "elf/unloads.h"
#include "entry.h"
#include "guards.h"
#include "hold/hold.h"
#include "snapshot/snapshot.h"
#include "start.h"

#include <dlfcn.h>
#include <string.h>

/* The second is set only once names outside the table need no guard. */
static void *(*_Atomic next_dlsym)(void *handle, const char *name);
static void *(*_Atomic next_for_other_names)(void *handle, const char *name);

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
    snapshot_before_close();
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

/* A lookup that depends on its caller cannot be made from here, and so its result gets no guard.
 * If that is libc's function, the caller is a wrapper of it, whose own callers are guarded. */
static struct route route_other_name(struct route untouched, void *handle, const char *name)
{
    if (process_started() && snapshot_stage == OVER) {
        if (!next_for_other_names)
            next_for_other_names = next_dlsym;
        return untouched;
    }
    enum guard guard = guard_for(name);
    if (guard == NO_GUARD || guard == GUARD_EXIT || (guard != GUARD_DRIVER && handle == RTLD_NEXT))
        return untouched;
    if (guard == GUARD_DRIVER)
        start();
    if (!process_started()) {
        snapshot_end();
    } else if (guard == GUARD_DRIVER && (handle == RTLD_NEXT || handle == RTLD_DEFAULT)) {
        if (object_named(CUDA_DRIVER_LIBRARY, &(struct object){0}))
            snapshot_end();
    } else if (snapshot_sees_lookups()) {
        void *real = next_dlsym(handle, name);
        return real ? (struct route){give_back, guard_lookup(guard, real)} : untouched;
    }
    return untouched;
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
        return route_other_name(untouched, handle, name);
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && names_are_equal(name, "dlclose")) {
        void *found = next(handle, name), *ours = close_and_notice; /* as Python unloads */
        return (struct route){give_back, found == next_dlclose() ? ours : found};
    }
    enum function function = function_for(name);
    if (function == FUNCTION_COUNT)
        return route_other_name(untouched, handle, name);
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
    void *(*next)(void *, const char *) = load_relaxed(&next_for_other_names);
    if (likely(next && !may_be_in_table(name)))
        return (struct route){next, handle};
    return route_with_care(handle, name, caller);
}

/* A module that binds deeply reaches the vendors past every preload. */
static void announce_load(int flags)
{
    if (flags & RTLD_DEEPBIND && unseen_apis != EVERY_API) {
        unseen_apis = EVERY_API;
        lookup_passes_by(FN_cuInit);
        lookup_passes_by(FN_nvmlShutdown);
        lookup_passes_by(FN_cnrtDestroy);
    }
    loads_announced++;
}

struct route dlopen_route(const char *path, int flags, const void *caller)
{
    /* A runtime would have loaded the driver by now. */
    if (flags & RTLD_NOLOAD && snapshot_stage == PUT_OFF && path && strstr(path, "libcuda.so") &&
        !snapshot_stands_for(caller))
        snapshot_end();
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
