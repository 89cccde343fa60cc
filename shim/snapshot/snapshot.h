/* The snapshot, as the rest of the library sees it. It answers a process that only asks from what
 * an earlier one learned, and puts the driver's start off. With no setting nothing here has any
 * effect.
 *
 * While the start is put off, every call that would notice must make it first. The table's
 * functions come through snapshot_call. Any other gets a guard: a thunk that calls
 * snapshot_enter_guard, and then jumps to the real function. */
#pragma once

#include "base/process.h"
#include "common/names.h"
#include "elf/objects.h"
#include "vendors/calls.h"

/* Whether this function's calls must go through snapshot_call; and whether a new lookup or import
 * of it needs a thunk for that. Those of a runtime that is starting need none. */
bool snapshot_sees(enum function function);
bool snapshot_wants(enum function function);

/* `guard_imports` must guard every loaded object, or else return false. */
int snapshot_call(enum function function, void *real, const word *arguments, dispatcher *pass_on,
                  bool (*guard_imports)(void));

/* The process is about to do what needs the driver started, if the program believes that it is.
 * Returns the error of a late start, or 0. Reports give `call` as the reason. */
int snapshot_end(const char *call);

enum guard {
    NO_GUARD,
    GUARD_DRIVER,   /* a function of the driver that is not in the table */
    GUARD_PROCESS,  /* forks, drops privileges, or clears the environment */
    GUARD_VARIABLE, /* changes the variable that its first argument names */
    GUARD_EXIT,     /* registers an exit handler */
    GUARD_COUNT,
};

/* Whether the name is like those of the driver's functions that need it started. */
INLINE bool snapshot_is_driver_name(const char *name)
{
    return name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z' &&
           !name_starts_with(name, "cuGetError");
}

/* The program imports or looks up such a function that is not in the table. */
void snapshot_note_driver_function(void);

/* The guard that a function may need, if it is not in the table. This calls nothing of libc's. */
enum guard snapshot_guard_for(const char *name);

/* Whether it does need that: given the object that defines it; given the one that imports it. */
bool snapshot_guards(enum guard guard, const struct object *owner);
bool snapshot_guards_import(enum guard guard, const struct object *importer);

/* Lookups get guards from the start, and most imports only while that is put off. */
bool snapshot_wants_imports(enum guard guard);

/* May change the arguments. Returns 0, or else the status to give in place of the real call. */
int snapshot_enter_guard(enum guard guard, const char *name, word *arguments,
                         bool *is_still_needed);

void snapshot_prepare(void);
void snapshot_before_load(const char *path, int flags, const void *caller);
void snapshot_before_close(const void *caller);
void snapshot_after_fork(void);
void snapshot_after_unload(uintptr_t start, uintptr_t end);
void snapshot_at_exit(void);
