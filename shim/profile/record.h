/* The life of this process's record, which is for a file or for the statistics at exit.
 * When neither is wanted, there is none. */
#pragma once

#include "base/process.h"
#include "common/record_format.h"

void record_prepare(void);

/* $PROPCACHE_RUN as it was at the start, once record_note_run has been called. */
enum { RUN_NAME_SIZE = 256 };
extern HIDDEN char record_run[RUN_NAME_SIZE];
void record_note_run(bool settings_are_good);

/* Tells the command of that run, if there is one, that this process's queries go unrecorded. */
void record_tell_of_bad_setting(void);

/* The first stack walk would load it, and wait for whoever runs a constructor. */
void record_load_unwinder(void);

/* In a forked child, whose first query starts a record of its own. */
void record_abandon(void);

/* At exit: marks the record as finished, and prints the statistics. */
void record_finish(void);
