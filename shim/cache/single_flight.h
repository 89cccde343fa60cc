/* One caller at a time. Slow drivers serve threads in turn, so of those that miss the same answer,
 * one asks and the others wait for it. */
#pragma once

#include "cache/store.h"

struct turn {
    struct waiting_room *room; /* NULL if this thread did not get the turn */
    int64_t deadline_ns;
};

/* Takes the turn for this key, or else waits for the thread that has it. The wait has a deadline:
 * that thread may be cancelled, or may be waiting for this one. There is no wait if the last call
 * for this key left nothing to share in time. */
struct turn turn_take(struct key key);

void turn_end(struct turn turn, struct key key, bool can_be_shared);

/* In a forked child, where the other threads are gone. */
void turns_abandon(void);
