/* Which frame of a recorded stack is the user's own code. */
#pragma once

#include "profile/symbols.h"
#include "record/format.h"

struct origin {
    struct place place;
    const char *entry; /* the static runtime's function that the user called, or NULL */
};

/* The place of calls that have no stack. */
struct place other_place(void);

/* `stack` is an index in the record, or RECORD_NONE. `modules` is as for resolve_frame. */
struct origin find_origin(struct map *modules, const struct record *record, int32_t stack);

/* The names from the outermost frame to the origin, each followed by a semicolon. Interned. */
const char *fold_stack(struct map *modules, const struct record *record, int32_t stack);
