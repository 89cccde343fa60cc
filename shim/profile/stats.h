/* The few lines on stderr at exit. */
#pragma once

#include "profile.h"

/* The caller holds the lock. */
void stats_print(void);

/* Says so at once, the first time for each function: a process that ends with _exit, as Go programs
 * do, prints no statistics. */
void stats_tell_of_mismatch(enum function function, const struct record_totals *totals);
