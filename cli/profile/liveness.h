/* Whether a record's process still runs. */
#pragma once

#include "profile/record.h"

#include <stdbool.h>

bool ran_here(const struct record *record);

/* Only if that is certain. */
bool is_running(const struct record *record, const char *path);

/* Only if that is certain too. Of a process on another host, only its own exit tells. */
bool has_finished(const struct record *record, const char *path);

/* Whether its process is known to be where this command cannot look for it. */
bool is_out_of_sight(const struct record *record);
