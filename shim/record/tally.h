/* Finds the record's row for a call. Each thread has its own, so counting needs no atomics. */
#pragma once

#include "entries.h"

/* What a call asks about. */
struct subject {
    enum function function;
    unsigned attribute;
    void *real;
    uint64_t device;             /* a number, a handle, or all ones for none */
    const struct parameter *key; /* which names the attribute; NULL if there is none */
    int (*number_of_handle)(const struct subject *subject); /* NULL if it is no handle */
};

struct tally_key {
    const void *thread; /* NULL if threads share the tally */
    uint64_t device;
    uint64_t query; /* the function, the attribute, and whether the call is nested */
};

/* The times of the latest timed calls. */
struct recent {
    uint32_t typical_ns; /* 0 until there are two */
    uint32_t ns[2];
};

/* All that untimed_begin and untimed_end read is in the first cache line. */
struct tally {
    struct tally_key key;
    struct record_row *row;

    /* The sampler's state, which a shared tally does not use. */
    uint64_t untimed_left;   /* how many of the next calls need not be timed */
    struct recent recent[2]; /* of other calls, and of those that the cache can answer */
    uint64_t next_sample;    /* the row's count at which a stack is due */
    uint64_t sampled_count, sampled_ns, sampled_saved_ns; /* the row's totals at the last stack */
    uint64_t timed_count;                                 /* its count at the last timed call, */
    int64_t timed_at_ns;                                  /* and when that ended */
    int64_t loop_started_ns; /* as in the row, but by the monotonic clock */

    struct record *record; /* which a fork inside the real call leaves behind */
    struct tally *next;
    struct tally *older; /* the one that was made before it */
    uint32_t row_number;
};

enum { TALLY_BITS = 15 }; /* short chains even for every NVML getter, 8 GPUs and 64 threads */

/* NULL until the first query. */
extern HIDDEN struct tallies {
    struct tally other, *newest;
    struct thread *threads;
    atomic_bool nvml_was_closed, nvml_was_reopened;
    struct tally *_Atomic index[1 << TALLY_BITS];
} * _Atomic tallies;

INLINE struct tally_key tally_key(const void *thread, const struct subject *subject, bool nested)
{
    return (struct tally_key){thread, subject->device,
                              (uint64_t)subject->attribute << 32 | subject->function << 1 | nested};
}

INLINE enum function tally_function(const struct tally *tally)
{
    return (uint32_t)tally->key.query >> 1;
}

INLINE struct tally *_Atomic *tally_bucket(struct tallies *table, struct tally_key key)
{
    return &table->index[spread((uintptr_t)key.thread + key.device * 1000003 + key.query,
                                TALLY_BITS)];
}

INLINE struct tally *tally_find(struct tally_key key)
{
    /* Both loads pair with stores in tally.c, which come after what they point to is filled in. */
    struct tallies *table = load_acquire(&tallies);
    struct tally *tally = likely(table) ? load_acquire(tally_bucket(table, key)) : NULL;
    while (likely(tally) &&
           unlikely(tally->key.thread != key.thread || tally->key.device != key.device ||
                    tally->key.query != key.query))
        tally = tally->next;
    return tally;
}

/* Finds a tally, or makes one. NULL only if there is no record to be had. */
struct tally *tally_for(const void *thread, const struct subject *subject, bool nested);

INLINE void tally_add(uint64_t *counter, uint64_t amount, bool shared)
{
    if (!shared)
        __atomic_store_n(counter, *counter + amount, __ATOMIC_RELAXED);
    else
        __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

void tallies_abandon(void);
