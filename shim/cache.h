/* The kept answers and their ages. It knows no vendor, and calls no real function.
 *
 * A uthash table under the lock owns one shelf of answers for each real function and device.
 * Shelves are never freed, so an index in front of it serves hits with no lock and no write. */
#pragma once

#include "memory.h"
#include "process.h"

#include <string.h>

struct cache_key {
    void *real;
    uint64_t device;
    uint64_t variant; /* whatever else selects the answer, such as the size of the buffer */
};

/* The variant whose shelf has ATTRIBUTE_LIMIT answers. Every other shelf has one. */
#define ALL_ATTRIBUTES UINT64_MAX

/* The bytes of an answer that is more than one int. Its size never changes. */
struct value {
    atomic_uint edition; /* odd while the bytes are being replaced */
    size_t size;
    struct value *other_size;
    _Alignas(64) unsigned char bytes[];
};

enum { EMPTY = 0, REFUSED = -1 };

struct answer {
    _Atomic int64_t expires; /* on cache_now(); or FOREVER, EMPTY or REFUSED */
    atomic_int number;       /* an int answer, or the length that was reported with the bytes */
    atomic_uint cost_ns;     /* of the real call, when recording */
    struct value *_Atomic value;
    _Atomic int64_t refresh_deadline; /* on now_ns(), while a thread is refreshing it */
};

struct shelf {
    struct cache_key key;
    struct shelf *next_in_index;
    UT_hash_handle hh;
    struct answer answers[];
};

enum { INDEX_BITS = 9 };
extern HIDDEN struct shelf *_Atomic cache_index[1 << INDEX_BITS];

/* Rises whenever all answers are forgotten. */
extern HIDDEN atomic_uint cache_epoch;

/* Set while this thread fetches an answer: live values inside it must be new, or ages add up. */
extern HIDDEN _Thread_local bool cache_wants_new;

extern HIDDEN _Atomic clockid_t cache_clock;

INLINE int64_t cache_now(void)
{
    return clock_ns(load_relaxed(&cache_clock));
}

INLINE struct shelf *_Atomic *cache_bucket(struct cache_key key)
{
    return &cache_index[spread((uintptr_t)key.real + key.device + key.variant, INDEX_BITS)];
}

INLINE struct shelf *cache_shelf(struct cache_key key)
{
    /* Pairs with add_shelf: a shelf's key and link are set before it can be found. */
    struct shelf *shelf = load_acquire(cache_bucket(key));
    for (; likely(shelf); shelf = shelf->next_in_index)
        if (likely(shelf->key.device == key.device) && likely(shelf->key.real == key.real) &&
            likely(shelf->key.variant == key.variant))
            break;
    return shelf;
}

INLINE int64_t answer_expiry(struct answer *answer)
{
    /* Pairs with cache_store: the number and the value are at least as new as the expiry. */
    return load_acquire(&answer->expires);
}

INLINE bool answer_is_good(struct answer *answer)
{
    int64_t expires = answer_expiry(answer);
    return expires == FOREVER || (likely(!cache_wants_new) && likely(cache_now() < expires));
}

/* A copy that may race with a writer; the edition then tells the reader to discard it. */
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
    unsigned edition = load_acquire(&value->edition);
    if (unlikely(edition & 1))
        return false;
    racy_copy(out, value->bytes, value->size);
    atomic_thread_fence(memory_order_acquire);
    return likely(load_relaxed(&value->edition) == edition);
}

INLINE struct value *answer_value(struct answer *answer)
{
    return load_acquire(&answer->value); /* pairs with store_bytes, which sets its size first */
}

/* The answer that a hook may give at once, or NULL. */
INLINE struct answer *cache_find(struct cache_key key, unsigned slot)
{
    struct shelf *shelf = process_fast() ? cache_shelf(key) : NULL;
    return likely(shelf) ? &shelf->answers[slot] : NULL;
}

INLINE bool cache_hit_number(struct answer *answer, int *out)
{
    if (unlikely(!answer || !out || !answer_is_good(answer)))
        return false;
    *out = load_relaxed(&answer->number);
    return true;
}

/* The same for a fixed answer alone. It calls nothing, so a hook needs no stack frame for it. */
INLINE bool cache_hit_fixed(struct answer *answer, int *out)
{
    if (unlikely(!answer || !out || answer_expiry(answer) != FOREVER))
        return false;
    *out = load_relaxed(&answer->number);
    return true;
}

INLINE bool cache_hit_bytes(struct answer *answer, void *out)
{
    return likely(answer && out && answer_is_good(answer)) && value_copy(answer_value(answer), out);
}

/* When a live answer that is asked for now will be too old. EMPTY if none may be kept. */
int64_t cache_live_expiry(void);

/* What a real call gave. */
struct reading {
    unsigned epoch;  /* cache_epoch before the call */
    int64_t expires; /* or REFUSED, to remember that this answer is never kept */
    int number;
    const void *bytes;
    size_t size;
    unsigned cost_ns;
};

/* Keeps a reading, unless it is outdated or memory is short. */
void cache_store(struct cache_key key, unsigned slot, const struct reading *reading);

/* Forgets every answer. Call it between process_pause and process_resume. */
void cache_forget(void);

/* The same for a forked child, whose tables may be half changed. */
void cache_abandon(void);
