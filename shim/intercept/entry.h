/* The ways in: exports, thunks, dlsym and dlopen. Their first instructions are in assembly, one
 * file for each processor, and this is what those call and define.
 *
 * A call of a function that has a hook jumps there, with the real function as a sixth argument. One
 * that is only timed jumps to the real function. Any other case gathers the arguments in an array,
 * and comes to enter_by_export or enter_by_thunk. */
#pragma once

#include "api/versions.h"
#include "elf/binding.h"
#include "elf/thunks.h"
#include "vendors/hook.h"

extern HIDDEN struct binding export_bindings[VERSION_SLOTS][FUNCTION_COUNT];

int enter_by_export(struct binding *binding, const word *arguments, const void *caller);
int enter_by_thunk(struct thunk *thunk, const word *arguments);

/* The thunks' code, and the target of one that leads to enter_by_thunk. */
extern HIDDEN const char thunk_code[], thunk_code_end[], thunk_without_hook[];

INLINE void *code_of_thunk(const struct thunk *thunk)
{
    return (char *)thunk_code + (thunk_code_end - thunk_code) / THUNK_COUNT * (thunk - thunks);
}

/* In place of strcmp, which a sanitizer may have replaced with one that is not ready. */
INLINE bool names_are_equal(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

/* Whether lookups of this function lead here, with the present settings. */
bool lookup_is_intercepted(enum function function);

/* What such a lookup gives: a thunk, or `real` itself if there is none to be had. */
void *lookup_result(enum function function, void *real);

/* The program gets, or may get, the real function's own address. */
void lookup_passes_by(enum function function);

/* dlsym, dlopen and dlmopen jump to `next`, with `first` in place of their first argument. */
struct route {
    void *next;
    const void *first;
};
struct route dlsym_route(void *handle, const char *name, const void *caller);
struct route dlopen_route(const char *path, int flags, const void *caller);
struct route dlmopen_route(const void *namespace, const char *path, int flags);
