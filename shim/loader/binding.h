/* Remembers, for one exported symbol, the real function of each caller. */
#pragma once

/* The layouts, for the ways in that read them in assembly. */
#define BINDING_SIZE 16
#define BINDING_CALLERS 8
#define CALLER_END 8
#define CALLER_REAL 16
#define CALLER_NEXT 24

#ifndef __ASSEMBLER__

#include "objects.h"

struct binding {
    void *_Atomic for_everyone; /* set if the real function was loaded with the program */
    struct caller *_Atomic callers;
};

/* The real function, or NULL if none is loaded. The arguments are those of scope_resolve. */
void *binding_find(struct binding *binding, const void *caller, const char *name,
                   const char *version, const char *library);

/* Forgets the callers and the real functions in this range. The caller holds the lock. */
void bindings_end(uintptr_t start, uintptr_t end, bool is_gone);

#endif
