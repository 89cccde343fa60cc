/* Which frame of a recorded stack is the user's own code. */
#pragma once

#include "profile/record.h"
#include "profile/symbols.h"

struct origin {
    struct place place; /* named "other" if there is no such frame */
    const char *entry;  /* the static runtime's function that the user called, or NULL */
    const char *folded; /* the names from the outermost frame inwards, each with a semicolon */
};

/* What is known of the stacks seen so far, which the ranks of a job mostly share. */
struct tracer {
    bool folds; /* whether origins get `folded` */
    struct map modules, origins;
};

/* `stack` is an index in the record, or RECORD_NONE. */
const struct origin *find_origin(struct tracer *tracer, const struct record *record, int32_t stack);
