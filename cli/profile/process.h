/* Processes in time: when each ran, and what their costs make for the whole run. */
#pragma once

#include "profile/profile.h"

struct process describe_process(struct map *accounts, const struct record *record,
                                const char *path);

/* The largest sum over processes of which no two ran at the same time. */
double longest_chain(const struct map *processes, enum measure measure);

/* The same of SAVED, over only those that had the cache, or only those that had not. */
double longest_saving(const struct map *processes, bool had_cache);

/* The time during which at least one of them ran. With `from_launch`, each counts from the start of
 * the command that ran it, if there was one. */
double time_covered(const struct map *processes, bool from_launch);
