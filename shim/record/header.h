/* Who a record is of: the process, its command line, and its place in a launcher's job. */
#pragma once

#include "common/record_format.h"

/* Makes a zeroed record a valid, empty one. */
void header_fill(struct record *into, const char *host, int64_t started_ns);
