#include "store.h"

#include "base/lock.h"
#include "base/memory.h"

static struct index empty_index = {.size = 1};
struct index *_Atomic store_index = &empty_index;
_Atomic clockid_t store_clock = CLOCK_MONOTONIC_COARSE;

static struct answer *free_answers;
static size_t answer_count;

static struct session {
    atomic_uint generation;
    unsigned changes_under_way;
    bool has_answers; /* spares a walk through the other APIs' answers */
} sessions[API_COUNT];

/* The coarse clock is several times cheaper, but runs behind by a tick (10 ms at most), and by
 * more if a tick is late. So answers expire early by a margin, and short ages use the exact one. */
enum { COARSE_MARGIN = 25 * MILLISECOND };

int64_t store_live_expiry(void)
{
    int64_t age = settings.max_age_ns;
    if (age == 0)
        return EMPTY;
    if (age >= 4 * (int64_t)COARSE_MARGIN)
        age -= COARSE_MARGIN;
    else if (load_relaxed(&store_clock) != CLOCK_MONOTONIC)
        store_clock = CLOCK_MONOTONIC;
    int64_t now = true_now_ns();
    return age < FOREVER - now ? now + age : FOREVER - 1;
}

static void link_into(struct index *index, struct answer *answer)
{
    struct answer *_Atomic *bucket =
        store_bucket(index, (struct key){answer->real, answer->device, answer->variant});
    store_release(&answer->next, *bucket);
    store_release(bucket, answer);
}

/* The old index is not freed, because hits may still be reading it. All of them together are
 * smaller than the new one. */
static bool grow_index(void)
{
    enum { FIRST_SIZE = 504, GROWTH = 4 };
    struct index *old = store_index;
    size_t size = old == &empty_index ? FIRST_SIZE : old->size * GROWTH;
    struct index *index = memory_take(sizeof *index + size * sizeof index->buckets);
    if (!index)
        return false;
    index->size = size;
    for (struct answer *_Atomic *bucket = old->buckets; bucket < old->buckets + old->size; bucket++)
        for (struct answer *answer = *bucket, *next; answer; answer = next) {
            next = answer->next;
            link_into(index, answer);
        }
    store_release(&store_index, index);
    return true;
}

static struct answer *add_answer(struct key key, enum api api)
{
    if (answer_count >= store_index->size / 2 && !grow_index())
        return NULL;
    struct answer *answer = free_answers ? free_answers : memory_take(sizeof *answer);
    if (!answer)
        return NULL;
    free_answers = answer->next;
    answer->api = api;
    answer->cost_ns = 0;
    answer->device = key.device;
    answer->variant = key.variant;
    answer->real = key.real;
    link_into(store_index, answer);
    answer_count++;
    return answer;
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

static bool keep_bytes(struct answer *answer, const void *bytes, size_t size)
{
    struct value *value = value_of_size(load_relaxed(&answer->value), size);
    if (!value)
        return false;
    if (memcmp(value->bytes, bytes, size) != 0) {
        unsigned sequence = load_relaxed(&value->sequence);
        store_relaxed(&value->sequence, sequence + 1);
        atomic_thread_fence(memory_order_release); /* these two pair with value_copy */
        racy_copy(value->bytes, bytes, size);
        store_release(&value->sequence, sequence + 2);
    }
    store_release(&answer->value, value);
    return true;
}

static bool differs(struct answer *answer, const struct reading *reading)
{
    struct value *value = answer->value;
    return reading->bytes ? !value || value->size != reading->size ||
                                memcmp(value->bytes, reading->bytes, reading->size) != 0
                          : answer->number != reading->number;
}

static bool replace(struct answer *answer, const struct reading *reading)
{
    int64_t expires = load_relaxed(&answer->expires);
    bool overtaken =
        expires == REFUSED || (reading->expires != REFUSED && reading->expires < expires);
    bool changed = expires > EMPTY && reading->expires > EMPTY && differs(answer, reading);
    if (overtaken || (reading->bytes && !keep_bytes(answer, reading->bytes, reading->size)))
        return false;
    store_relaxed(&answer->number, reading->number);
    unsigned cost_ns = load_relaxed(&answer->cost_ns);
    if (reading->cost_ns && (!cost_ns || reading->cost_ns < cost_ns))
        store_relaxed(&answer->cost_ns, reading->cost_ns);
    store_release(&answer->expires, reading->expires);
    return changed;
}

unsigned store_generation(enum api api)
{
    return sessions[api].generation;
}

bool store_keep(struct key key, const struct reading *reading)
{
    if (!lock_take(CACHE_LOCK))
        return false;
    struct session *session = &sessions[reading->api];
    bool changed = false;
    if (reading->generation == session->generation && !session->changes_under_way) {
        struct answer *answer = store_find(key) ?: add_answer(key, reading->api);
        changed = answer && replace(answer, reading);
        session->has_answers = true;
    }
    lock_release(CACHE_LOCK);
    return changed;
}

struct selection {
    uintptr_t start, end;   /* of the real functions */
    enum api api;           /* or API_COUNT for all */
    const uint64_t *device; /* or NULL for all */
    bool is_gone;
};

static bool is_in(const struct selection *selection, struct answer *answer)
{
    return selection->start <= (uintptr_t)answer->real &&
           (uintptr_t)answer->real < selection->end &&
           (selection->api == API_COUNT || selection->api == answer->api) &&
           (!selection->device || *selection->device == answer->device);
}

/* An ended answer keeps its bytes and its cost, so that neither has to be learned again. */
static void end_answers(const struct selection *selection)
{
    struct index *index = store_index;
    for (struct answer *_Atomic *bucket = index->buckets; bucket < index->buckets + index->size;
         bucket++)
        for (struct answer *_Atomic *link = bucket, *answer; (answer = load_relaxed(link));) {
            bool ends = is_in(selection, answer);
            if (ends)
                store_relaxed(&answer->expires, EMPTY);
            if (!ends || !selection->is_gone) {
                link = &answer->next;
                continue;
            }
            *link = answer->next;
            answer->real = NULL;
            answer->next = free_answers;
            free_answers = answer;
            answer_count--;
        }
}

void store_end_library(uintptr_t start, uintptr_t end, bool is_gone)
{
    if (!lock_take_or_turn_off())
        return;
    end_answers(&(struct selection){start, end, API_COUNT, .is_gone = is_gone});
    lock_release(CACHE_LOCK);
}

void store_begin_change(enum api api)
{
    if (!lock_take_or_turn_off())
        return;
    sessions[api].changes_under_way++;
    if (sessions[api].has_answers)
        end_answers(&(struct selection){0, UINTPTR_MAX, api});
    sessions[api].has_answers = false;
    lock_release(CACHE_LOCK);
}

void store_finish_change(enum api api)
{
    if (!lock_take_or_turn_off())
        return;
    sessions[api].generation++;
    if (sessions[api].changes_under_way) /* not in a child that the call forked */
        sessions[api].changes_under_way--;
    lock_release(CACHE_LOCK);
}

void store_end_device(enum api api, uint64_t device)
{
    if (!lock_take_or_turn_off())
        return;
    sessions[api].generation++;
    end_answers(&(struct selection){0, UINTPTR_MAX, api, &device});
    lock_release(CACHE_LOCK);
}

void store_abandon(void)
{
    store_index = &empty_index;
    free_answers = NULL;
    answer_count = 0;
    for (enum api api = 0; api < API_COUNT; api++)
        sessions[api] = (struct session){.generation = sessions[api].generation + 1};
}
