/* Notices records that are taken out of their directory while a program runs. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

void watch_removals(const char *directory);

/* Ends the watch. Returns why records may be missing, or NULL. `earlier` has the names that do not
 * count. Only for a check is it a reason that there was no watch. */
const char *find_removal(struct map *earlier, bool is_check);
