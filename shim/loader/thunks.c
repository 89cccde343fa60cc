#include "thunks.h"

#include "dlclose.h"
#include "lock.h"
#include "objects.h"
#include "record/record.h"

void *_Atomic thunk_reals[FUNCTION_COUNT][THUNK_COUNT];

static atomic_uint handed_out;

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

/* Slots fill in order, so this is the one that `real` has, or else the first free one. */
static unsigned slot_for(enum function function, void *real)
{
    unsigned slot = 0;
    while (slot < THUNK_COUNT && thunk_real(function, slot) && thunk_real(function, slot) != real)
        slot++;
    return slot;
}

static unsigned slot_of_unloaded(enum function function)
{
    unsigned slot = 0;
    while (slot < THUNK_COUNT && object_at(thunk_real(function, slot), NULL))
        slot++;
    return slot;
}

bool thunk_wanted(enum function function)
{
    if (!process_start()) /* too early to know, and a thunk forwards if it must */
        return function_info(function)->kind != TIMED;
    return process_intercepts() && (function_info(function)->kind != TIMED || record_wanted);
}

void *thunk_for(enum function function, void *real)
{
    /* Code outside any object could go away unseen. */
    if (!thunk_wanted(function) || address_is_ours(real) || !object_at(real, NULL))
        return real;
    notice_unloads();
    unsigned handed_out_before = handed_out;
    unsigned vacated =
        slot_for(function, real) == THUNK_COUNT ? slot_of_unloaded(function) : THUNK_COUNT;
    if (!lock_take())
        return real;
    unsigned slot = slot_for(function, real);
    /* After another lookup, the vacated slot's library may be back at the same address. */
    if (slot == THUNK_COUNT && handed_out == handed_out_before)
        slot = vacated;
    if (slot < THUNK_COUNT)
        thunk_reals[function][slot] = real;
    handed_out++;
    lock_release();
    return slot < THUNK_COUNT ? thunk_at(function, slot) : real;
}
