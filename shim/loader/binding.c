#include "binding.h"

#include "dlclose.h"
#include "lock.h"
#include "memory.h"
#include "scope.h"

#include <errno.h>

/* The outcome for calls from one object. Only `epoch` and `stamp` change once it is linked in. */
struct caller {
    uintptr_t start, end;
    void *real;
    struct caller *next;
    atomic_uint epoch;      /* unload_epoch and */
    _Atomic uint64_t stamp; /* objects_stamp() when it was last resolved */
};

static void remember(struct binding *binding, const struct object *object, void *real,
                     unsigned epoch, uint64_t stamp)
{
    if (!lock_take())
        return;
    struct caller *caller = binding->callers;
    while (caller &&
           !(caller->start == object->start && caller->end == object->end && caller->real == real))
        caller = caller->next;
    if (caller) {
        caller->stamp = stamp;
        caller->epoch = epoch;
    } else if ((caller = memory_take(sizeof *caller))) {
        *caller = (struct caller){object->start, object->end, real, binding->callers, epoch, stamp};
        store_release(&binding->callers, caller);
    }
    lock_release();
}

/* Threads may race here; they reach the same outcome. */
NOINLINE void *resolve(struct binding *binding, const void *caller, const char *name,
                       const char *version, const char *library)
{
    int saved_errno = errno;
    unsigned epoch = unload_epoch;
    uint64_t stamp = objects_stamp();
    struct resolution resolution = scope_resolve(caller, name, version, library);
    if (resolution.permanent) {
        binding->for_everyone = resolution.real;
    } else {
        uintptr_t page = (uintptr_t)caller & -(uintptr_t)4096; /* for generated code */
        struct object object = {.start = page, .end = page + 4096};
        object_at(caller, &object);
        remember(binding, &object, resolution.real, epoch, stamp);
    }
    errno = saved_errno;
    return resolution.real;
}

/* "Not there" ends with any load. During a dlclose, the epoch has yet to catch up. */
NOINLINE void *find_with_care(struct binding *binding, const void *caller, const char *name,
                              const char *version, const char *library)
{
    uint64_t stamp = objects_stamp();
    for (struct caller *known = load_acquire(&binding->callers); known; known = known->next)
        if (known->start <= (uintptr_t)caller && (uintptr_t)caller < known->end &&
            known->stamp == stamp)
            return known->real;
    return resolve(binding, caller, name, version, library);
}

void *binding_find(struct binding *binding, const void *caller, const char *name,
                   const char *version, const char *library)
{
    if (binding_for_everyone(binding))
        return binding_for_everyone(binding);
    /* The load pairs with remember: a caller is filled in before it can be found. */
    struct caller *known = likely(!unloads_under_way) ? load_acquire(&binding->callers) : NULL;
    for (unsigned epoch = unload_epoch; known; known = known->next)
        if (known->start <= (uintptr_t)caller && (uintptr_t)caller < known->end &&
            load_relaxed(&known->epoch) == epoch && known->real)
            return known->real;
    return find_with_care(binding, caller, name, version, library);
}
