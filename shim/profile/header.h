/* Who a record is of: the process, its user and program, and its place in a job. */
#pragma once

#include "entries.h"

/* Makes a new record a valid one. */
void header_fill(struct record *into, const char *host, int64_t started_ns);
