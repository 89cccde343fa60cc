/* What a lookup hands out: a few instructions that stand for one function and one real pointer.
 * This is their data. As each real pointer has its own, a chain of interposers cannot recurse. */
#pragma once

/* Enough for every function of two copies of each vendor's library. */
#define THUNK_COUNT 2048
#define THUNK_SIZE 32
#define THUNK_REAL 8

#ifndef __ASSEMBLER__

#include "base/base.h"
#include "common/functions.h"

enum { THUNK_EXTRA_KINDS = 5 };

struct thunk {
    void *target; /* where it jumps */
    void *_Atomic real;
    struct thunk *next; /* of the same function */
    unsigned function;  /* or from FUNCTION_COUNT on, some other kind */
    atomic_bool is_free;
};

extern HIDDEN struct thunk thunks[THUNK_COUNT];

/* The thunk that stands for `real`; NULL if there is none to be had, or if that is a variable. */
struct thunk *thunk_for(unsigned function, void *real, void *target);

/* Once a call needs less care than it did. */
INLINE void thunk_retarget(struct thunk *thunk, void *target)
{
    __atomic_store_n(&thunk->target, target, __ATOMIC_RELAXED);
}

/* Frees the thunks of the real functions in this range. The caller holds the lock. */
void thunks_release(uintptr_t start, uintptr_t end);

#endif
