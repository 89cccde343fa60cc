#include "binding.h"

#include "dlclose.h"
#include "lock.h"
#include "memory.h"
#include "scope.h"

#include <errno.h>

/* The outcome for calls from one object. Only `epoch` and `loads` change once it is linked in. */
struct caller {
    uintptr_t start, end;
    void *real;
    struct caller *next;
    atomic_uint epoch;      /* it holds until the next unload, */
    _Atomic uint64_t loads; /* and "not there" only until the next load */
};

static void remember(struct binding *binding, const struct object *object, void *real,
                     unsigned epoch, uint64_t loads)
{
    if (!lock_take())
        return;
    struct caller *caller = binding->callers;
    while (caller &&
           !(caller->start == object->start && caller->end == object->end && caller->real == real))
        caller = caller->next;
    if (caller) {
        caller->loads = loads;
        caller->epoch = epoch;
    } else if ((caller = memory_take(sizeof *caller))) {
        *caller = (struct caller){object->start, object->end, real, binding->callers, epoch, loads};
        store_release(&binding->callers, caller);
    }
    lock_release();
}

/* Threads may race here; they reach the same outcome. */
NOINLINE void *resolve(struct binding *binding, const void *caller, const char *name,
                       const char *version, const char *library)
{
    int saved_errno = errno;
    notice_unloads();
    unsigned epoch = unload_epoch;
    uint64_t loads = objects_history().loads;
    struct resolution resolution = scope_resolve(caller, name, version, library);
    if (resolution.permanent) {
        binding->for_everyone = resolution.real;
    } else {
        uintptr_t page = (uintptr_t)caller & -(uintptr_t)4096; /* for generated code */
        struct object object = {.start = page, .end = page + 4096};
        object_at(caller, &object);
        remember(binding, &object, resolution.real, epoch, loads);
    }
    errno = saved_errno;
    return resolution.real;
}

void *binding_find(struct binding *binding, const void *caller, const char *name,
                   const char *version, const char *library)
{
    if (binding_for_everyone(binding))
        return binding_for_everyone(binding);
    if (unlikely(unloads_under_way))
        notice_unloads();
    unsigned epoch = unload_epoch;
    /* The load pairs with remember: a caller is filled in before it can be found. */
    for (struct caller *known = load_acquire(&binding->callers); known; known = known->next)
        if (known->start <= (uintptr_t)caller && (uintptr_t)caller < known->end &&
            known->epoch == epoch &&
            (likely(known->real) || known->loads == objects_history().loads))
            return known->real;
    return resolve(binding, caller, name, version, library);
}
