#include "thunks.h"

#include "base/lock.h"
#include "loads.h"
#include "objects.h"
#include "unloads.h"

_Static_assert(sizeof(struct thunk) == THUNK_SIZE && offsetof(struct thunk, real) == THUNK_REAL,
               "the assembly's offsets");

struct thunk thunks[THUNK_COUNT];
static unsigned thunks_used;

/* A thunk stays with its function, so these lists only grow. */
static struct thunk *_Atomic first_thunks[FUNCTION_COUNT + THUNK_EXTRA_KINDS];

static struct thunk *find(unsigned function, const void *real)
{
    struct thunk *thunk = first_thunks[function];
    while (thunk && (thunk->is_free || thunk->real != real))
        thunk = thunk->next;
    return thunk;
}

static struct thunk *add(unsigned function, void *real, void *target)
{
    struct thunk *thunk = first_thunks[function];
    while (thunk && !thunk->is_free)
        thunk = thunk->next;
    if (thunk) {
        thunk->real = real;
        thunk->is_free = false;
    } else if (thunks_used < THUNK_COUNT) {
        thunk = &thunks[thunks_used++];
        *thunk = (struct thunk){target, real, first_thunks[function], function};
        first_thunks[function] = thunk;
    }
    return thunk;
}

static bool is_variable(const void *address)
{
    struct object object;
    return object_at(address, &object) && object_has_data_at(&object, address);
}

struct thunk *thunk_for(unsigned function, void *real, void *target)
{
    notice_unloads_after_loads();
    struct thunk *thunk = find(function, real);
    if (thunk || is_variable(real) || !library_watch(real) || !lock_take())
        return thunk;
    thunk = find(function, real) ?: add(function, real, target);
    lock_release();
    return thunk;
}

void thunks_release(uintptr_t start, uintptr_t end)
{
    for (struct thunk *thunk = thunks; thunk < thunks + thunks_used; thunk++)
        if (start <= (uintptr_t)thunk->real && (uintptr_t)thunk->real < end)
            thunk->is_free = true;
}
