/* Whose a process is: its user, its job and its program. Each is interned, or NULL if unknown. */
#pragma once

#include "profile/record.h"

#include <stdbool.h>

struct owner {
    const char *user, *job, *program;
    int64_t uid; /* negative if unknown */
};

/* `accounts` remembers the names of this machine's users. */
struct map;
struct owner find_owner(struct map *accounts, const struct record *record, bool ran_here);
