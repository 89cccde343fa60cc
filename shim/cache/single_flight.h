/* Single flight. Slow drivers serve one thread at a time, so of the threads that miss the same
 * answer, one asks and the others wait for it. */
#pragma once

#include "store.h"

struct flight {
    struct flight_slot *slot; /* NULL if this thread does not lead */
    int64_t deadline_ns;
};

/* Leads the flight for this key, or else waits for the thread that does. The wait has a deadline:
 * that thread may be cancelled, or may be waiting for this one. There is no wait if the last call
 * for this key left nothing to share in time. */
struct flight flight_join(struct key key);

void flight_end(struct flight flight, struct key key, bool can_be_shared);

/* In a forked child, where the other threads are gone. */
void flights_abandon(void);
