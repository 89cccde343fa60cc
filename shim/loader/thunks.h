/* What a lookup hands out: a function that leads to a hook and stands for one real pointer.
 *
 * As each real pointer has its own, a chain of interposers cannot recurse. */
#pragma once

#include "base.h"
#include "functions.h"

// clang-format off
#define THUNK_SLOTS(X, ...) \
    X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__) \
    X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__)
// clang-format on
enum { THUNK_COUNT = 8 };

extern HIDDEN void *_Atomic thunk_reals[FUNCTION_COUNT][THUNK_COUNT];

INLINE void *thunk_real(enum function function, unsigned slot)
{
    return load_relaxed(&thunk_reals[function][slot]);
}

#define DECLARE_THUNKS(name, ...) void *thunk_of_##name(unsigned slot);
FUNCTIONS(DECLARE_THUNKS)

/* Whether lookups of this function are intercepted with the present settings. */
bool thunk_wanted(enum function function);

/* The thunk for `real`, or `real` itself if there is none to be had. */
void *thunk_for(enum function function, void *real);

/* After an unload: frees the thunks of functions that went with it. */
void thunks_release_unloaded(void);
