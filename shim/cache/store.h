/* The kept answers and their ages. It knows no vendor, and calls no real function.
 *
 * Writers hold the lock. A hit takes none and writes nothing, which is safe because an answer's
 * memory never becomes anything but an answer, and gets another key only when the library of its
 * real function has been unloaded. */
#pragma once

#include "base/process.h"

#include <string.h>

struct key {
    void *real;
    uint64_t device;
    uint64_t variant; /* whatever else selects the answer, such as the size of the buffer */
};

/* The bytes of an answer that is more than one int. Its size never changes. */
struct value {
    atomic_uint sequence; /* odd while the bytes are being replaced */
    size_t size;
    struct value *other_size;
    _Alignas(64) unsigned char bytes[];
};

enum { EMPTY = 0, REFUSED = -1 };

struct answer {
    void *_Atomic real; /* NULL while the answer is free */
    uint64_t device, variant;
    struct answer *_Atomic next;
    _Atomic int64_t expires; /* on store_now(); or FOREVER, EMPTY or REFUSED */
    atomic_int number;       /* an int answer, or the length that was reported with the bytes */
    atomic_uint cost_ns;     /* of the real call, when recording */
    struct value *_Atomic value;
    enum api api;
};

/* A larger one replaces it as the answers grow. */
struct index {
    uint64_t size;
    struct answer *_Atomic buckets[1];
};

extern HIDDEN struct index *_Atomic store_index;
extern HIDDEN _Atomic clockid_t store_clock;

INLINE int64_t store_now(void)
{
    return true_clock_ns(load_relaxed(&store_clock));
}

/* Fibonacci hashing, which spreads consecutive attributes and devices evenly. */
INLINE struct answer *_Atomic *store_bucket(struct index *index, struct key key)
{
    uint32_t hash = ((uintptr_t)key.real + key.device * 0x10F + key.variant) * 0x9E3779B9U;
    struct answer *_Atomic *buckets = index->buckets;
    return &buckets[hash * index->size >> 32];
}

/* May miss an answer while the index grows. */
INLINE struct answer *store_find(struct key key)
{
    /* These loads pair with stores in store.c that come after what they publish. The real function
     * is compared first: once it matches, the rest of the key cannot change. */
    struct answer *answer = load_acquire(store_bucket(load_acquire(&store_index), key));
    for (; likely(answer); answer = load_acquire(&answer->next))
        if (likely(load_acquire(&answer->real) == key.real) &&
            likely(answer->device == key.device) && likely(answer->variant == key.variant))
            break;
    return answer;
}

INLINE int64_t answer_expiry(struct answer *answer)
{
    /* Pairs with store_keep: the number and the value are at least as new as the expiry. */
    return load_acquire(&answer->expires);
}

INLINE struct value *answer_value(struct answer *answer)
{
    return load_acquire(&answer->value); /* pairs with keep_bytes, which sets its size first */
}

/* A copy that may race with a writer; the sequence then tells the reader to discard it. */
INLINE void racy_copy(void *to, const void *from, size_t size)
{
#ifdef PROPCACHE_THREAD_SANITIZER /* which cannot know that, and needs it spelled in atomics */
    for (size_t i = 0; i < size; i++)
        __atomic_store_n((char *)to + i, __atomic_load_n((const char *)from + i, __ATOMIC_RELAXED),
                         __ATOMIC_RELAXED);
#else
    if (likely(size - 4 > 4)) {
        memcpy(to, from, size);
    } else { /* 4 to 8 bytes, as most of OpenCL's answers are: a call would be most of the cost */
        memcpy(to, from, 4);
        memcpy((char *)to + size - 4, (const char *)from + size - 4, 4);
    }
#endif
}

/* Returns false if the bytes were being replaced. */
INLINE bool value_copy(struct value *value, void *out)
{
    /* The load pairs with the writer's last store; the fence with its fence. */
    unsigned sequence = load_acquire(&value->sequence);
    if (unlikely(sequence & 1))
        return false;
    racy_copy(out, value->bytes, value->size);
    atomic_thread_fence(memory_order_acquire);
    return likely(load_relaxed(&value->sequence) == sequence);
}

/* When a live answer that is asked for now will be too old. EMPTY if none may be kept. */
int64_t store_live_expiry(void);

/* What a real call gave. */
struct reading {
    enum api api;
    unsigned generation; /* the API's, before the call */
    int64_t expires;     /* or REFUSED, to remember that this answer is never kept */
    int number;
    const void *bytes;
    size_t size;
    unsigned cost_ns;
};

unsigned store_generation(enum api api);

/* Keeps a reading, unless its generation has ended or memory is short. Returns whether it replaced
 * an answer that was different. */
bool store_keep(struct key key, const struct reading *reading);

/* Each of these ends some answers, and no others. */

/* The real functions in this range. If their library is gone, the answers' memory is reused. */
void store_end_library(uintptr_t start, uintptr_t end, bool is_gone);

/* These two bracket a call that ends an API's session. Nothing of that
 * API is kept in between, nor anything that was asked for before the second. */
void store_begin_change(enum api api);
void store_finish_change(enum api api);

void store_end_device(enum api api, uint64_t device);

/* Forgets everything in a forked child, whose tables may be half changed. */
void store_abandon(void);
