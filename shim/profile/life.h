/* The life of this process's record, from its first query to its exit. */
#pragma once

#include "entries.h"

/* Makes the record if there is none, and returns its totals "other". The caller holds the lock. */
struct record_totals *record_open(void);

/* Notes that the process is still running. */
void record_touch(void);

/* Whether it is in exec or _exit(0), and so has not crashed. This makes no system call, since a
 * sandbox may allow only the exit itself. So a record that is not mapped does not tell. */
void record_note_ending(bool is_ending);
