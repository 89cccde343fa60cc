#include "cache.h"

#include "lock.h"

struct shelf *_Atomic cache_index[1 << INDEX_BITS];
atomic_uint cache_epoch;
_Thread_local bool cache_wants_new;
_Atomic clockid_t cache_clock = CLOCK_MONOTONIC_COARSE;

static struct shelf *shelves;

/* The coarse clock is several times cheaper, but runs behind by a tick (10 ms at most), and by
 * more if a tick is late. So answers expire early by a margin, and short ages use the exact one. */
enum { COARSE_MARGIN = 25 * MILLISECOND };

int64_t cache_live_expiry(void)
{
    int64_t age = settings.max_age_ns;
    if (age == 0)
        return EMPTY;
    if (age >= 4 * (int64_t)COARSE_MARGIN)
        age -= COARSE_MARGIN;
    else if (load_relaxed(&cache_clock) != CLOCK_MONOTONIC)
        cache_clock = CLOCK_MONOTONIC;
    int64_t now = now_ns();
    return age < FOREVER - now ? now + age : FOREVER - 1;
}

static unsigned slot_count(struct cache_key key)
{
    return key.variant == ALL_ATTRIBUTES ? ATTRIBUTE_LIMIT : 1;
}

static struct shelf *add_shelf(struct cache_key key)
{
    struct shelf *shelf = memory_take(sizeof *shelf + slot_count(key) * sizeof(struct answer));
    if (!shelf)
        return NULL;
    shelf->key = key;
    HASH_ADD(hh, shelves, key, sizeof key, shelf);
    if (!HASH_ADDED(shelf))
        return NULL;
    shelf->next_in_index = load_relaxed(cache_bucket(key));
    store_release(cache_bucket(key), shelf);
    return shelf;
}

/* A reader may still be copying a value of another size, so those stay, in a ring, for reuse. */
static struct value *value_of_size(struct value *ring, size_t size)
{
    for (struct value *value = ring; value;
         value = value->other_size == ring ? NULL : value->other_size)
        if (value->size == size)
            return value;
    struct value *value = memory_take(sizeof *value + size);
    if (!value)
        return NULL;
    value->size = size;
    value->other_size = ring ? ring->other_size : value;
    if (ring)
        ring->other_size = value;
    return value;
}

static bool store_bytes(struct answer *answer, const void *bytes, size_t size)
{
    struct value *value = value_of_size(load_relaxed(&answer->value), size);
    if (!value)
        return false;
    if (memcmp(value->bytes, bytes, size) != 0) {
        unsigned edition = load_relaxed(&value->edition);
        store_relaxed(&value->edition, edition + 1);
        atomic_thread_fence(memory_order_release); /* these two pair with value_copy */
        racy_copy(value->bytes, bytes, size);
        store_release(&value->edition, edition + 2);
    }
    store_release(&answer->value, value);
    return true;
}

static void store(struct answer *answer, const struct reading *reading)
{
    int64_t expires = load_relaxed(&answer->expires);
    bool overtaken =
        expires == REFUSED || (reading->expires != REFUSED && reading->expires < expires);
    if (overtaken || (reading->bytes && !store_bytes(answer, reading->bytes, reading->size)))
        return;
    store_relaxed(&answer->number, reading->number);
    unsigned cost_ns = load_relaxed(&answer->cost_ns);
    if (reading->cost_ns && (!cost_ns || reading->cost_ns < cost_ns))
        store_relaxed(&answer->cost_ns, reading->cost_ns);
    store_release(&answer->expires, reading->expires);
}

void cache_store(struct cache_key key, unsigned slot, const struct reading *reading)
{
    if (!lock_take())
        return;
    if (reading->epoch == cache_epoch) {
        struct shelf *shelf;
        HASH_FIND(hh, shelves, &key, sizeof key, shelf);
        if (!shelf)
            shelf = add_shelf(key);
        if (shelf)
            store(&shelf->answers[slot], reading);
    }
    lock_release();
}

void cache_forget(void)
{
    if (!lock_take()) {
        process_detours |= DETOUR_OFF; /* what cannot be forgotten must never be used */
        return;
    }
    cache_epoch++;
    for (struct shelf *shelf = shelves; shelf; shelf = shelf->hh.next)
        for (unsigned slot = 0; slot < slot_count(shelf->key); slot++)
            if (load_relaxed(&shelf->answers[slot].expires) != EMPTY)
                store_relaxed(&shelf->answers[slot].expires, EMPTY);
    lock_release();
}

void cache_abandon(void)
{
    cache_epoch++;
    if (shelves)
        for (size_t i = 0; i < 1 << INDEX_BITS; i++)
            store_relaxed(&cache_index[i], NULL);
    shelves = NULL;
}
