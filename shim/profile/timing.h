/* Counts and times one call. When no record is wanted, all of this does nothing. */
#pragma once

#include "counters.h"

enum {
    HIT_NS = 20,           /* what a hit still costs, at most */
    ALWAYS_TIME_NS = 4000, /* a query this slow is timed on every call */
    SLOW_CALL_NS = 100000,
};

INLINE uint64_t saving_of(int64_t real_ns)
{
    return real_ns > HIT_NS ? real_ns - HIT_NS : 0;
}

INLINE bool can_stand_for_others(const struct recent *recent)
{
    return recent->typical_ns > 0 && recent->typical_ns < ALWAYS_TIME_NS;
}

/* One call, on its caller's stack. */
struct timing {
    struct counter *counter; /* NULL if the call is not recorded */
    int64_t start_ns;        /* 0 if it is not timed */
    int64_t end_ns;          /* 0 if it is timed up to timing_end */
    unsigned cost_ns; /* of the real call that a hit spares, or of the one that it still makes */
    bool sampled, hit;
    bool unusual; /* its time says nothing of other calls' */
    bool repeat;  /* set by the caller: the cache had the answer, and the mode did not use it */
};

void timing_begin(struct timing *timing, const struct subject *subject);

/* Returns `status`. */
int timing_end(struct timing *timing, int status);

/* Times this call from here on even if it was not chosen: it will not be a typical one. */
void timing_require(struct timing *timing);

/* Around a real call that a hit would spare. The library's own work before and after it takes as
 * long as a cheap query, and must not count as a saving. */
INLINE void timing_before_real(struct timing *timing)
{
    if (unlikely(timing->start_ns))
        timing->start_ns = now_ns();
}

INLINE int timing_after_real(struct timing *timing, int status)
{
    if (unlikely(timing->start_ns))
        timing->end_ns = now_ns();
    return status;
}

/* The cache answered, in place of a real call that costs this much. */
INLINE void timing_note_hit(struct timing *timing, unsigned cost_ns)
{
    timing->hit = true;
    timing->cost_ns = cost_ns;
}

struct excerpt {
    const void *bytes;
    size_t size;
};

/* For verify: counts and describes a difference, if there is one. */
void timing_compare(struct timing *timing, bool live, enum record_value_kind kind,
                    struct excerpt cached, struct excerpt real, int status);

/* The real call was made, where mode cache would have given the foreseen status without it. */
INLINE void timing_note_foreseen(struct timing *timing, int foreseen, int status)
{
    timing->repeat = status == foreseen || settings.mode == MODE_VERIFY;
    if (settings.mode == MODE_VERIFY)
        timing_compare(timing, false, VALUE_NUMBER, (struct excerpt){&foreseen, sizeof foreseen},
                       (struct excerpt){&status, sizeof status}, 0);
}

/* While muted, this thread's calls are the library's own, and do not count. Returns the old state.
 */
bool timing_mute(bool muted);

/* What a hit saves: the least of a few real calls, since a short one may be cold or interrupted. */
unsigned timing_least_cost(void (*call)(void *argument), void *argument);

enum { LATEST_COUNTERS = 8 };

/* Its address names the thread. A later thread that gets the same one carries on in its totals. */
extern HIDDEN _Thread_local struct timing_thread {
    unsigned depth;
    bool muted;
    bool is_eventful; /* a call inside the outermost one was recorded, or forked */
    struct counter *latest[LATEST_COUNTERS]; /* which spares the index: two more cache misses */
} timing_thread;

/* Begins a call that is not to be timed, with no struct timing; untimed_end ends it. A PyTorch
 * step makes 4,000 such calls with cold caches, so each cache line in them shows.
 * Returns NULL, and does nothing, for any other call. */
INLINE struct counter *untimed_begin(struct subject subject)
{
    struct timing_thread *own = &timing_thread;
    struct counter_id id = counter_id(own, &subject, own->depth > 0);
    struct counter **latest =
        &own->latest[(subject.function + subject.attribute) % LATEST_COUNTERS];
    struct counter *counter = *latest;
    if (unlikely(!counter || counter->id.query != id.query || counter->id.device != id.device))
        counter = *latest = counter_find(id);
    if (unlikely(!counter || own->muted || !counter->untimed_left))
        return NULL;
    counter->untimed_left--;
    own->depth++;
    return counter;
}

int untimed_end_with_care(struct counter *counter, int status, bool repeat);

INLINE int untimed_end(struct counter *counter, int status, bool repeat)
{
    struct timing_thread *own = &timing_thread;
    const struct recent *recent = &counter->recent[repeat];
    if (unlikely(status != 0 || own->depth > 1 || own->is_eventful ||
                 !can_stand_for_others(recent)))
        return untimed_end_with_care(counter, status, repeat);
    own->depth = 0;
    struct record_totals *totals = counter->totals;
    int64_t elapsed_ns = recent->typical_ns;
    counter_add(&totals->count, 1, false);
    counter_add(&totals->time_ns, elapsed_ns, false);
    if (repeat) {
        counter_add(&totals->repeats, 1, false);
        counter_add(&totals->saved_ns, saving_of(elapsed_ns), false);
    }
    return 0;
}

/* In a forked child. */
void timing_abandon(void);
