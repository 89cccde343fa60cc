/* A profile as a timeline, in the trace-event JSON of Perfetto and chrome://tracing. */
#pragma once

#include "output/output.h"
#include "profile/profile.h"

/* The profile must have been read with `wants_spans`. */
void write_timeline(const struct output *output, const struct profile *profile);
