/* This process's copy of its snapshot, and the file that it comes from and goes to.
 * Nothing here reports a failure: an answer that cannot be read or saved is asked for again. */
#pragma once

#include "cache/capture.h"
#include "common/snapshot_file.h"
#include "elf/objects.h"

/* Fixes the directory, because programs change theirs and clear their environment. */
bool answers_prepare(void);

/* Returns whether there is a good snapshot for this key. If not, an empty one is begun. */
bool answers_open(uint64_t fingerprint, const struct object *asked);

/* Lets them be saved, now that this driver has started. */
void answers_confirm(const struct object *driver, int64_t start_ns);

unsigned answers_start_ns(void);
bool answers_are_fresh(void);

/* NULL if the question has none. An answer never moves or changes. */
const struct snapshot_entry *answers_find(enum function function, const struct query *query);
void answers_give(const struct snapshot_entry *answer, const struct query *query);

void answers_add(enum function function, const struct query *query, const struct reading *reading);
void answers_save(void);

/* Removes the file, and saves no more. Returns false if that was done before. */
bool answers_discard(void);
