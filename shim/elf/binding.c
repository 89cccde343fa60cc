#include "binding.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/process.h"
#include "scope.h"
#include "unloads.h"

#include <errno.h>

_Static_assert(sizeof(struct binding) == BINDING_SIZE &&
                   offsetof(struct binding, for_everyone) == BINDING_FOR_EVERYONE &&
                   offsetof(struct caller, end) == CALLER_END &&
                   offsetof(struct caller, real) == CALLER_REAL &&
                   offsetof(struct caller, next) == CALLER_NEXT,
               "the assembly's offsets");

/* Every record that has been used. One that a fork interrupted may be listed twice. */
static struct listing {
    struct caller *caller;
    struct listing *next;
} * _Atomic listings;

/* Generated code is in no object, so it is remembered by the page. */
enum { GENERATED_SIZE = 4096 };
static atomic_bool has_generated_caller;

static bool calls_from(struct caller *caller, uintptr_t address)
{
    if (address < caller->start || address >= caller->end)
        return false;
    return caller->start <= address;
}

static struct caller *caller_at(struct binding *binding, uintptr_t address)
{
    struct caller *caller = &binding->first;
    while (caller && !calls_from(caller, address))
        caller = caller->next;
    return caller;
}

static struct caller *vacant_caller(struct binding *binding)
{
    struct caller *caller = &binding->first;
    while (caller->end && caller->next)
        caller = caller->next;
    if (caller->end) {
        caller->next = memory_take(sizeof *caller);
        caller = caller->next;
    }
    if (!caller || caller->start) /* one that has had a range is listed already */
        return caller;
    struct listing *listing = memory_take(sizeof *listing);
    if (!listing)
        return NULL;
    *listing = (struct listing){caller, listings};
    listings = listing;
    return caller;
}

static void remember(struct binding *binding, const void *address, struct resolution resolution,
                     uint64_t loads)
{
    struct object object;
    void *real = resolution.real;
    if (real && !resolution.permanent && !library_watch(real))
        return;
    if (resolution.permanent) {
        object = (struct object){.start = 1, .end = UINTPTR_MAX};
    } else if (!object_at(address, &object)) {
        uintptr_t page = (uintptr_t)address & -(uintptr_t)GENERATED_SIZE;
        object = (struct object){.start = page, .end = page + GENERATED_SIZE};
        has_generated_caller = true;
    } else if (!library_watch(address)) {
        return;
    }
    if (!lock_take())
        return;
    struct caller *caller = caller_at(binding, (uintptr_t)address) ?: vacant_caller(binding);
    if (caller) {
        caller->real = real;
        caller->absent_at = real ? 0 : loads;
        caller->start = object.start;
        caller->end = object.end;
    }
    if (resolution.permanent)
        binding->for_everyone = real;
    lock_release();
}

/* Threads may race here; they reach the same outcome. */
NOINLINE void *resolve(struct binding *binding, const void *caller, const char *name,
                       const char *version, const char *library)
{
    int saved_errno = errno;
    notice_unloads();
    uint64_t loads = objects_loaded();
    struct resolution resolution = scope_resolve(caller, name, version, library);
    remember(binding, caller, resolution, loads);
    errno = saved_errno;
    return resolution.real;
}

void *binding_find(struct binding *binding, const void *caller, const char *name,
                   const char *version, const char *library)
{
    void *real = load_relaxed(&binding->for_everyone);
    if (real)
        return real;
    if (unlikely(slow_reasons >= SLOW_PAUSE)) /* a dlclose may be under way */
        notice_unloads();
    struct caller *known = caller_at(binding, (uintptr_t)caller);
    if (known && ((real = known->real) || known->absent_at == objects_loaded()))
        return real;
    return resolve(binding, caller, name, version, library);
}

void bindings_end(uintptr_t start, uintptr_t end, bool is_gone)
{
    for (struct listing *listing = listings; listing; listing = listing->next) {
        struct caller *caller = listing->caller;
        if (caller->end == UINTPTR_MAX) /* what came with the program never goes */
            continue;
        bool caller_ends = start <= caller->start && caller->start < end;
        if (caller_ends && is_gone)
            caller->end = 0;
        if (caller_ends || (start <= (uintptr_t)caller->real && (uintptr_t)caller->real < end)) {
            caller->absent_at = 0;
            caller->real = NULL;
        }
    }
}

void bindings_end_generated(void)
{
    if (!has_generated_caller || !lock_take())
        return;
    for (struct listing *listing = listings; listing; listing = listing->next)
        if (listing->caller->end - listing->caller->start == GENERATED_SIZE)
            listing->caller->real = NULL; /* not vacant, as the code may still be running */
    lock_release();
}
