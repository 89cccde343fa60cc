/* Which of a directory's records belong to one run. */
#pragma once

#include "profile/profile.h"

/* Adds the records that carry this PROPCACHE_RUN. Returns how many others there are. */
size_t add_run_by_id(struct profile *profile, const char *directory, const char *id);

/* Adds run `number` (from 1, oldest first), LATEST_RUN or ALL_RUNS, and says so if there are
 * several. `path` may also be one record. */
void add_run_by_number(struct profile *profile, const char *path, int number);
