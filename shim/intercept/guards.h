/* While a snapshot puts the driver's start off, every call that would notice must make it first.
 *
 * The table's functions are seen anyway. Any other gets a guard: a thunk that ends the snapshot,
 * and then jumps to the real function with the caller's registers and stack. Lookups hand guards
 * out, and imports are pointed at them. So this needs no export, and costs nothing without the
 * setting. */
#pragma once

#include "common/functions.h"
#include "elf/thunks.h"

enum guard {
    NO_GUARD,
    GUARD_DRIVER,   /* a function of the driver that is not in the table */
    GUARD_PROCESS,  /* forks, drops privileges, or clears the environment */
    GUARD_VARIABLE, /* changes the variable that its first argument names */
    GUARD_EXIT,     /* registers an exit handler */
};

/* The guard that a function needs, if it is not in the table. This calls nothing of libc's. */
enum guard guard_for(const char *name);

/* What a lookup gives in place of `real`. */
void *guard_lookup(enum guard guard, void *real);

/* Guards the imports of all objects. Returns false if one cannot be guarded. */
bool guard_all_objects(void);

/* Guards those of the objects that have just been relocated, if the start is put off. */
void guard_new_objects(unsigned first);

/* Called by the assembly, which then makes the call with these arguments. Returns 0, or else the
 * status to give in its place. */
int enter_by_guard(struct thunk *thunk, word *arguments);
extern HIDDEN const char thunk_guard[], thunk_forward[];
