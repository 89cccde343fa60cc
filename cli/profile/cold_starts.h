/* What holding the driver from the start of a run would have saved it. */
#pragma once

#include "profile/profile.h"

/* A start that takes this long registers the GPU with the kernel: that is 85 ms or more on an H100.
 * A warm start takes 9 to 16 ms. */
enum { COLD_START_NS = 50000000 };

/* A start of the run so early that the holder is ahead of every process. */
enum { HELD_ALL_ALONG = 1 };

/* Sets COLD_START in each of a run's processes, and takes that out of STARTING. `started_ns` is
 * when the run began, or 0 if the records are to tell. */
void find_cold_starts(struct process *const *processes, int64_t started_ns);
