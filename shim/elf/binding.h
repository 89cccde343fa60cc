/* Remembers, for one exported symbol, the real function of each caller. */
#pragma once

/* The layouts, for the ways in that read them in assembly. */
#define BINDING_SIZE 48
#define BINDING_FOR_EVERYONE 40
#define CALLER_END 8
#define CALLER_REAL 16
#define CALLER_NEXT 24

#ifndef __ASSEMBLER__

#include "objects.h"

/* The outcome for calls from one object. When that is unloaded, `end` becomes 0, and the record
 * may go to another: first `start` is set, then `end`. So a reader that finds its address in the
 * range, and then `start` no greater, has not mixed two ranges. */
struct caller {
    _Atomic uintptr_t start, end;
    void *_Atomic real; /* NULL if it must be found again, or if there is none */
    struct caller *_Atomic next;
    _Atomic uint64_t absent_at; /* the number of loads at which there was none, or 0 */
};

struct binding {
    struct caller first; /* of a list */
    /* Set if the real function was loaded with the program. Then a caller's range is all memory. */
    void *_Atomic for_everyone;
};

/* The real function, or NULL if none is loaded. The arguments are those of scope_resolve. */
void *binding_find(struct binding *binding, const void *caller, const char *name,
                   const char *version, const char *library);

/* Forgets the callers and the real functions in this range. The caller holds the lock. */
void bindings_end(uintptr_t start, uintptr_t end, bool is_gone);

/* Forgets the real functions of generated code: a new library may lie where that was. */
void bindings_end_generated(void);

#endif
