/* Remembers, for one exported symbol, the real function of each caller. */
#pragma once

#include "objects.h"

struct binding {
    void *_Atomic for_everyone; /* set if the real function was loaded with the program */
    struct caller *_Atomic callers;
};

INLINE void *binding_for_everyone(struct binding *binding)
{
    return load_relaxed(&binding->for_everyone);
}

/* The real function, or NULL if none is loaded. The arguments are those of scope_resolve. */
void *binding_find(struct binding *binding, const void *caller, const char *name,
                   const char *version, const char *library);
