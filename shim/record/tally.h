/* Finds the record's row for a call. Each thread has its own, so counting needs no atomics. */
#pragma once

#include "file.h"

struct tally_key {
    const void *thread; /* NULL if threads share the tally */
    uint64_t device;
    uint64_t query; /* the function, the detail, and whether the call is nested */
};

struct tally {
    struct tally_key key;
    struct tally *next;
    struct record_row *row;

    /* The sampler's state, which a shared tally does not use. */
    uint64_t next_sample;               /* the row's count at which one is due */
    uint64_t sampled_count, sampled_ns; /* the row's totals at the last one */
    int64_t latest_ns, typical_ns;
};

/* NULL only if there is no record to be had. */
struct tally *tally_for(const struct subject *subject, bool nested);

INLINE void tally_add(const struct tally *tally, uint64_t *counter, uint64_t amount)
{
    if (likely(tally->key.thread))
        __atomic_store_n(counter, *counter + amount, __ATOMIC_RELAXED);
    else
        __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

void tallies_abandon(void);
