/* Counts and times queries, for a record file or for the statistics at exit.
 * When neither is wanted, all of this does nothing. */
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

/* What a call asks about. */
struct subject {
    enum function function;
    unsigned attribute;
    void *real;
    uint64_t device;             /* a number, a handle, or all ones for none */
    const struct parameter *key; /* which names the attribute; NULL if there is none */
    int (*number_of_handle)(const struct subject *subject); /* NULL if it is no handle */
};

enum { SLOW_CALL_NS = 100000 };

/* One call, on its caller's stack. */
struct timing {
    struct tally *tally;   /* NULL if the call is not recorded */
    struct record *record; /* which a fork inside the real call leaves behind */
    int64_t start_ns;      /* 0 if it is not timed */
    int64_t end_ns;        /* 0 if it is timed up to timing_end */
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
