/* The snapshots' directory. Only one thread at a time may call these. */
#pragma once

#include "common/snapshot_file.h"

bool disk_prepare(void);
bool disk_read(uint64_t fingerprint, union snapshot *into);

/* Replaces the file in one step, and removes the oldest others if they take too much space. */
void disk_write(const union snapshot *snapshot);
void disk_remove(uint64_t fingerprint);
