#include "query.h"

#include "exit.h"
#include "lock.h"
#include "probe.h"

enum { REFRESH_PATIENCE = 5 * MILLISECOND };

static struct cache_key key_of(const struct query *query)
{
    return (struct cache_key){query->subject.real, query->subject.device, query->variant};
}

static unsigned slot_of(const struct query *query)
{
    return query->variant == ALL_ATTRIBUTES ? query->subject.detail : 0;
}

INLINE bool give(const struct query *query, struct answer *answer, struct timing *timing)
{
    int number = load_relaxed(&answer->number);
    if (query->out && query->kind == VALUE_NUMBER)
        *(int *)query->out = number;
    else if (query->out && !value_copy(answer_value(answer), query->out))
        return false;
    if (query->length)
        *query->length = number;
    timing_note_hit(timing, load_relaxed(&answer->cost_ns));
    return true;
}

static size_t words_for(size_t bytes)
{
    return bytes / sizeof(max_align_t) + 1;
}

static void ask_for_nothing(void *query)
{
    const struct query *asked = query;
    size_t length;
    probe_ask_anew(asked, asked->out, &length);
}

NOINLINE unsigned measure_cost(struct query query)
{
    max_align_t scratch[words_for(query.capacity)];
    query.out = query.out ? scratch : NULL;
    return timing_least_cost(ask_for_nothing, &query);
}

static void keep(const struct query *query, struct answer *answer, struct probe *probe)
{
    struct reading *reading = &probe->reading;
    bool was_muted = timing_mute(true);
    bool first = !answer || answer_expiry(answer) <= EMPTY;
    if (probe->learned == PROBE_HOLES || (first && query->may_keep && !query->may_keep(query)))
        *reading = (struct reading){.epoch = reading->epoch, .expires = REFUSED};
    else if (record_wanted && settings.mode == MODE_CACHE && !(answer && answer->cost_ns))
        reading->cost_ns = measure_cost(*query);
    timing_mute(was_muted);
    if (exit_watch(query->subject.real))
        cache_store(key_of(query), slot_of(query), reading);
}

NOINLINE void compare(const struct query *query, struct answer *answer, const struct probe *probe,
                      struct timing *timing)
{
    unsigned char scratch[query->capacity + 1];
    int number = load_relaxed(&answer->number);
    struct excerpt cached = {&number, sizeof number};
    struct excerpt real = {&probe->reading.number, sizeof number};
    enum record_value_kind kind = query->capacity ? query->kind : VALUE_NUMBER;
    if (kind != VALUE_NUMBER) {
        struct value *value = answer_value(answer);
        if (!value_copy(value, scratch))
            return;
        cached = (struct excerpt){scratch, value->size};
        real = (struct excerpt){probe->reading.bytes, probe->reading.size};
    }
    if (probe->learned == PROBE_EXACT || probe->status != 0)
        timing_compare(timing, query->lifetime == LIVE, kind, cached, real, probe->status);
}

/* Calls the real function, and keeps its answer or, if that is a repeat, verifies the kept one. */
NOINLINE int fetch(const struct query *query, struct answer *answer, unsigned epoch,
                   struct timing *timing)
{
    max_align_t buffer[words_for(settings.mode == MODE_PROFILE ? 0 : query->capacity)];
    int64_t expires = query->lifetime == FIXED ? FOREVER : cache_live_expiry();
    struct probe probe = {.reading = {.epoch = epoch, .expires = expires}};
    if (!timing->repeat)
        timing_require(timing);
    if (settings.mode == MODE_PROFILE) { /* which only needs to know what the cache would hold */
        probe.status = probe_ask_anew(query, query->out, query->length);
        probe.learned = probe.status == 0 ? PROBE_EXACT : PROBE_NOTHING;
    } else {
        struct value *previous =
            answer && answer_expiry(answer) > EMPTY ? answer_value(answer) : NULL;
        probe_run(query, previous, (void *)buffer, &probe);
    }

    if (timing->repeat)
        compare(query, answer, &probe, timing);
    else if (probe.learned != PROBE_NOTHING)
        keep(query, answer, &probe);
    return probe.status;
}

/* Slow drivers serve one thread at a time, so one refreshes and the others wait for it. A deadline
 * instead of a lock: the refresher may be cancelled, or may be waiting for one of them. */
NOINLINE int refresh(const struct query *query, struct answer *answer, unsigned epoch,
                     struct timing *timing)
{
    timing_require(timing);
    int64_t now = now_ns(), deadline = answer->refresh_deadline;
    bool claimed =
        deadline < now && atomic_compare_exchange_strong(&answer->refresh_deadline, &deadline,
                                                         now + REFRESH_PATIENCE);
    while (!claimed && answer->refresh_deadline == deadline && nap_until(deadline))
        ;
    int status = answer_is_good(answer) && give(query, answer, timing)
                     ? 0
                     : fetch(query, answer, epoch, timing);
    if (claimed)
        answer->refresh_deadline = 0;
    return status;
}

INLINE bool is_keepable(const struct query *query)
{
    return (query->lifetime == FIXED || (query->lifetime == LIVE && settings.max_age_ns > 0)) &&
           query->capacity <= CAPACITY_LIMIT && (query->out || query->length);
}

INLINE int serve(const struct query *query, struct timing *timing)
{
    unsigned epoch = cache_epoch; /* first: a shutdown after this is seen here or in cache_store */
    if (!process_admits(query->subject.function))
        return probe_ask_anew(query, query->out, query->length);
    if (!is_keepable(query))
        return query->ask(query, query->out, query->length);

    struct shelf *shelf = cache_shelf(key_of(query));
    struct answer *answer = shelf ? &shelf->answers[slot_of(query)] : NULL;
    int64_t expires = answer ? answer_expiry(answer) : EMPTY;
    bool good = expires > EMPTY && answer_is_good(answer);
    timing->repeat = good && settings.mode != MODE_CACHE;
    if (expires == REFUSED || (good && settings.mode == MODE_PROFILE))
        return query->ask(query, query->out, query->length);
    if (good && settings.mode == MODE_CACHE && give(query, answer, timing))
        return 0;
    if (expires > EMPTY && settings.mode == MODE_CACHE && !cache_wants_new)
        return refresh(query, answer, epoch, timing);
    return fetch(query, answer, epoch, timing);
}

int query_answer(const struct query *query)
{
    struct timing timing;
    timing_begin(&timing, &query->subject);
    return timing_end(&timing, serve(query, &timing));
}
