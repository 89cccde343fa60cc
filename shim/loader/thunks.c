#include "thunks.h"

#include "dlclose.h"
#include "lock.h"
#include "objects.h"
#include "record/record.h"

void *_Atomic thunk_reals[FUNCTION_COUNT][THUNK_COUNT];

/* A number that changes each time a thunk is handed out; 0 if it is free. */
static atomic_uint uses[FUNCTION_COUNT][THUNK_COUNT];

static void *thunk_at(enum function function, unsigned slot)
{
#define THUNK_AT(name, ...) \
    case FN_##name:         \
        return thunk_of_##name(slot);
    switch (function) {
        FUNCTIONS(THUNK_AT)
    default:
        return NULL;
    }
}

/* The slot that `real` has, or else one that is free. The caller holds the lock. */
static unsigned slot_for(enum function function, void *real)
{
    unsigned chosen = THUNK_COUNT;
    for (unsigned slot = THUNK_COUNT; slot-- > 0;)
        if (thunk_real(function, slot) == real)
            return slot;
        else if (!uses[function][slot])
            chosen = slot;
    return chosen;
}

void thunks_release_unloaded(void)
{
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        for (unsigned slot = 0; slot < THUNK_COUNT; slot++) {
            /* If it is handed out meanwhile, its library is back at the same address. */
            unsigned seen = uses[function][slot];
            if (seen && !object_at(thunk_real(function, slot), NULL))
                atomic_compare_exchange_strong(&uses[function][slot], &seen, 0);
        }
}

bool thunk_wanted(enum function function)
{
    if (!process_start()) /* too early to know, and a thunk forwards if it must */
        return function_info(function)->kind != TIMED;
    return process_intercepts() && (function_info(function)->kind != TIMED || record_wanted);
}

/* Calls through `real` will not be seen, so answers that they could end must not be used. */
static void *unwrapped(enum function function, void *real)
{
    if (function_info(function)->kind == WATCHED)
        process_detours |= DETOUR_OFF;
    return real;
}

void *thunk_for(enum function function, void *real)
{
    /* Code outside any object could go away unseen. */
    if (!thunk_wanted(function) || address_is_ours(real) || !object_at(real, NULL))
        return real;
    notice_unloads();
    if (!lock_take())
        return unwrapped(function, real);
    static unsigned lookups;
    unsigned slot = slot_for(function, real);
    if (slot < THUNK_COUNT) {
        thunk_reals[function][slot] = real;
        uses[function][slot] = (lookups += 2) | 1;
    }
    lock_release();
    return slot < THUNK_COUNT ? thunk_at(function, slot) : unwrapped(function, real);
}
