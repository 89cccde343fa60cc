/* Processes in time: when each ran, and what their costs make for the whole run. */
#pragma once

#include "profile/profile.h"

struct process describe_process(struct map *accounts, const struct record *record,
                                const char *path);

/* The largest sum over processes of which no two ran at the same time. */
double longest_chain(const struct map *processes, enum measure measure);

/* The time during which at least one of them ran. */
double time_covered(const struct map *processes);
