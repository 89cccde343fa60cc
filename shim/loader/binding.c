#include "binding.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/process.h"
#include "scope.h"
#include "unloads.h"

#include <errno.h>

/* The outcome for calls from one object. When that is unloaded, `end` becomes 0, and the record
 * may go to another: first `start` is set, then `end`. So a reader that finds its address in the
 * range, and then `start` no greater, has not mixed two ranges. */
struct caller {
    _Atomic uintptr_t start, end;
    void *_Atomic real; /* NULL if it must be found again, or if there is none */
    struct caller *next;
    _Atomic uint64_t absent_at; /* the number of loads at which there was none, or 0 */
    struct caller *next_of_all;
};

_Static_assert(sizeof(struct binding) == BINDING_SIZE &&
                   offsetof(struct binding, callers) == BINDING_CALLERS &&
                   offsetof(struct caller, end) == CALLER_END &&
                   offsetof(struct caller, real) == CALLER_REAL &&
                   offsetof(struct caller, next) == CALLER_NEXT,
               "the assembly's offsets");

static struct caller *all_callers;

static bool calls_from(struct caller *caller, uintptr_t address)
{
    if (address < caller->start || address >= caller->end)
        return false;
    return caller->start <= address;
}

static struct caller *caller_at(struct binding *binding, uintptr_t address)
{
    struct caller *caller = binding->callers;
    while (caller && !calls_from(caller, address))
        caller = caller->next;
    return caller;
}

static struct caller *vacant_caller(struct binding *binding)
{
    struct caller *caller = binding->callers;
    while (caller && caller->end)
        caller = caller->next;
    if (!caller && (caller = memory_take(sizeof *caller))) {
        caller->next = binding->callers;
        caller->next_of_all = all_callers;
        binding->callers = all_callers = caller;
    }
    return caller;
}

static void remember(struct binding *binding, const void *address, void *real, uint64_t loads)
{
    uintptr_t page = (uintptr_t)address & -(uintptr_t)4096; /* for generated code */
    struct object object = {.start = page, .end = page + 4096};
    bool is_watched = !object_at(address, &object) || library_watch(address);
    if (!is_watched || (real && !library_watch(real)) || !lock_take())
        return;
    struct caller *caller = caller_at(binding, (uintptr_t)address) ?: vacant_caller(binding);
    if (caller) {
        caller->real = real;
        caller->absent_at = real ? 0 : loads;
        caller->start = object.start;
        caller->end = object.end;
    }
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
    if (resolution.permanent)
        binding->for_everyone = resolution.real;
    else
        remember(binding, caller, resolution.real, loads);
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
    for (struct caller *caller = all_callers; caller; caller = caller->next_of_all) {
        bool caller_ends = start <= caller->start && caller->start < end;
        if (caller_ends && is_gone)
            caller->end = 0;
        if (caller_ends || (start <= (uintptr_t)caller->real && (uintptr_t)caller->real < end)) {
            caller->absent_at = 0;
            caller->real = NULL;
        }
    }
}
