/* Whether a snapshot would answer a process from its first query to its exit. */
#pragma once

#include "profile/record.h"

#include <stdbool.h>

/* False if the record does not tell. */
bool fits_snapshot(const struct record *record);
