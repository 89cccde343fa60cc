/* Processes in time: what each spent and would save, and what that makes for the whole run. */
#pragma once

#include "profile/profile.h"

double row_saving(const struct record_row *row);

struct process describe_process(struct map *accounts, const struct record *record,
                                const char *path);

/* The largest sum over processes of which no two ran at the same time. */
double longest_chain(const struct map *processes, enum measure measure);

/* The time during which at least one of them ran. */
double time_covered(const struct map *processes);
