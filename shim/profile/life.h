/* The life of this process's record, from its first query to its exit. */
#pragma once

#include "entries.h"

/* Makes the record if there is none, and returns its totals "other". The caller holds the lock. */
struct record_totals *record_open(void);

/* Notes that the process is still running. */
void record_touch(void);

/* Notes that it calls _exit or exec, and so has not crashed. A signal handler may call this. */
void record_note_ending(void);
