/* The slow path of any function in the table: the engine, with what each API adds to it. */
#pragma once

#include "common/functions.h"

/* These take ARGUMENT_LIMIT arguments, and return the call's status. */

/* For a CACHED row. */
int call_cached(enum function function, void *real, const word *arguments);

/* For any other: makes the real call, times it, and ends what its row says. */
int call_observed(enum function function, void *real, const word *arguments);

/* The status of a call whose real function is not loaded. */
int status_when_absent(enum api api);
