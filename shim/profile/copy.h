/* Decides when a record that is counted in memory is written out to its file. */
#pragma once

#include "entries.h"

/* Writes it out now, and returns false if that fails. The second is for a caller that no other
 * thread can race with. */
bool copy_write(struct record *source);
bool copy_write_alone(struct record *source);

/* The same for a mismatch, without which the record must not pass for whole. */
bool copy_write_mismatch(struct record *source);

/* Writes it out if enough has happened, or enough time has passed. */
void copy_write_if_due(bool after_sample);

void copy_abandon(void);
