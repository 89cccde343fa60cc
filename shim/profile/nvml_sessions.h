/* What each session of NVML costs: its init, its first handles, each getter's first call, and its
 * shutdown. NVML counts its users, and only the calls that really open or close it are slow. */
#pragma once

#include "counters.h"

/* For each slow call that was really made, of any vendor. */
void nvml_sessions_add(struct counter *counter, int64_t elapsed_ns);
