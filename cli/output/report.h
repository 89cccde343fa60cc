/* A profile's report, in any format. */
#pragma once

#include "output/output.h"
#include "profile/profile.h"

/* Writes it and closes the output. Returns EXIT_CHECK_FAILED if a fixed value differed or `budget`
 * (negative: none) is exceeded, else 0. */
int write_report(const struct output *output, const struct profile *profile, double budget);
