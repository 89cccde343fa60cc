/* Every call is counted. Reading the clock costs more than a cheap query, and a stack far more, so
 * those are sampled: a call that is not timed counts as the latest samples did. */
#include "base/sanitizer.h"
#include "copy.h"
#include "life.h"
#include "sites.h"
#include "stats.h"
#include "tally.h"

#include <string.h>

enum {
    HIT_NS = 20,           /* what a hit still costs, at most */
    ALWAYS_TIME_NS = 4000, /* a query this slow is timed on every call */
    SAMPLING_NS = 1,       /* what samples may cost each call, on top of 0.5% of its own time */
};

/* Its address names the thread. A later thread that gets the same one carries on in its rows. */
static _Thread_local struct {
    unsigned depth;
    bool muted;
    int64_t required_start_ns; /* of the outermost call, if an inner one required timing */
    uint64_t nested_saved_ns;
    const struct timing *start_up; /* the initialisation that is under way; only compared */
    int64_t start_up_ns; /* spent inside the outer call, and counted in a row of its own */
    uint32_t random;
} own;

static int64_t clock_cost_ns(void)
{
    static _Atomic int64_t cost;
    if (likely(load_relaxed(&cost)))
        return load_relaxed(&cost);
    int64_t least = FOREVER;
    for (int i = 0; i < 16; i++) {
        int64_t start = now_ns(), elapsed = now_ns() - start;
        least = elapsed < least ? elapsed : least;
    }
    least = least > 0 ? least : 1;
    cost = least;
    return least;
}

static int64_t elapsed_since(int64_t start_ns)
{
    int64_t end_ns = now_ns(), elapsed = end_ns - start_ns - clock_cost_ns();
    return elapsed > 0 ? elapsed : 1;
}

unsigned timing_least_cost(void (*call)(void *argument), void *argument)
{
    int64_t least = UINT32_MAX;
    for (int i = 0; i < 3 && (i == 0 || least < SLOW_CALL_NS); i++) {
        int64_t start = now_ns();
        call(argument);
        int64_t elapsed = elapsed_since(start);
        least = elapsed < least ? elapsed : least;
    }
    return least;
}

bool timing_mute(bool muted)
{
    bool was_muted = own.muted;
    own.muted = muted;
    return was_muted;
}

INLINE bool initialises(const struct subject *subject)
{
    return function_rows[subject->function].flags & INITIALISES;
}

/* A runtime starts the driver inside its first query, but that is no cost of the query. */
INLINE bool is_nested(const struct subject *subject)
{
    return own.depth > 0 && (!initialises(subject) || own.start_up);
}

INLINE void enter(struct timing *timing, struct tally *tally)
{
    *timing = (struct timing){.tally = tally, .record = load_relaxed(&record)};
    if (own.depth++ == 0) {
        own.required_start_ns = 0;
        own.nested_saved_ns = 0;
    }
}

NOINLINE void begin_with_care(struct timing *timing, const struct subject *subject)
{
    *timing = (struct timing){0};
    bool wanted = process_started() && record_wanted && !own.muted;
    struct tally *tally = wanted ? tally_for(&own, subject, is_nested(subject)) : NULL;
    if (!tally)
        return;
    enter(timing, tally);
    bool shared = !tally->key.thread;
    timing->sampled = !shared && tally->row->count >= tally->next_sample;
    if (timing->sampled || shared || tally->typical_ns >= ALWAYS_TIME_NS)
        timing->start_ns = now_ns();
    if (initialises(subject) && !own.start_up) {
        own.start_up = timing;
        timing_require(timing);
    }
}

void timing_begin(struct timing *timing, const struct subject *subject)
{
    struct tally *tally = tally_find(tally_key(&own, subject, is_nested(subject)));
    if (likely(tally && !own.muted && !initialises(subject) &&
               tally->row->count < tally->next_sample && tally->typical_ns < ALWAYS_TIME_NS))
        enter(timing, tally);
    else
        begin_with_care(timing, subject);
}

void timing_require(struct timing *timing)
{
    if (!timing->tally)
        return;
    if (!timing->start_ns)
        timing->start_ns = now_ns();
    if (!own.required_start_ns)
        own.required_start_ns = timing->start_ns;
}

/* Gaps grow with the count until samples are affordable, so that short runs have enough of them.
 * They grow faster where stacks are dear, as in a framework. Even slow calls are sampled in the
 * end: a few microseconds between a query and a launch can make the next clock query 25% slower. */
static uint64_t next_gap(const struct tally *tally, int64_t sample_cost_ns)
{
    enum { LEAST_GAP = 16, DEAR_SAMPLE_NS = 40000 };
    uint64_t all_sampled = tally->typical_ns < SLOW_CALL_NS ? 16 : 128;
    if (tally->row->count < all_sampled)
        return 0;
    uint64_t affordable = LEAST_GAP + sample_cost_ns / (SAMPLING_NS + tally->typical_ns / 200);
    uint64_t gradual = tally->row->count / (sample_cost_ns < DEAR_SAMPLE_NS ? 16 : 4);
    uint64_t mean = affordable < gradual ? affordable : gradual;
    own.random = own.random * 1664525 + 1013904223; /* so as not to fall into step with a loop */
    return (own.random >> 8) % (2 * mean + 1);
}

/* The sample's site stands for all calls since the last sample. */
NOINLINE void sample(struct tally *tally)
{
    enum { LEAST_COST_NS = 500 };
    struct record_row *row = tally->row;
    int64_t start = now_ns();
    if (record->home != HOME_MEMORY && !(row->flags & ROW_NESTED)) {
        bool was_muted = timing_mute(true);
        sanitizer_pause();
        sites_add(tally, row->count - tally->sampled_count, row->time_ns - tally->sampled_ns);
        sanitizer_resume();
        timing_mute(was_muted);
        record_touch();
    }
    tally->sampled_count = row->count;
    tally->sampled_ns = row->time_ns;
    tally->next_sample = row->count + next_gap(tally, now_ns() - start + LEAST_COST_NS);
}

/* The lesser of the last two is typical: one slow call, such as the first, is not multiplied. */
static int64_t measure(struct tally *tally, int64_t start_ns)
{
    int64_t elapsed = elapsed_since(start_ns);
    tally_add(&tally->row->timed, 1, !tally->key.thread);
    if (tally->key.thread) {
        tally->typical_ns = elapsed < tally->latest_ns ? elapsed : tally->latest_ns;
        tally->latest_ns = elapsed;
    }
    return elapsed;
}

INLINE void count(const struct timing *timing, int status, int64_t elapsed_ns, bool shared)
{
    struct record_row *row = timing->tally->row;
    bool nested = row->flags & ROW_NESTED;
    tally_add(&row->count, 1, shared);
    if (timing->hit)
        tally_add(&row->hits, 1, shared);
    if (unlikely(status != 0))
        tally_add(&row->errors, 1, shared);
    uint64_t saved = nested ? 0 : own.nested_saved_ns;
    if (timing->hit || timing->repeat) {
        tally_add(&row->repeats, 1, shared);
        int64_t real_ns = timing->hit ? timing->cost_ns : elapsed_ns - timing->cost_ns;
        saved = real_ns > HIT_NS ? real_ns - HIT_NS : 0;
    }
    if (unlikely(nested)) {
        own.nested_saved_ns += saved;
    } else {
        tally_add(&row->time_ns, elapsed_ns, shared);
        tally_add(&row->saved_ns, saved, shared);
    }
}

NOINLINE int end_timed(const struct timing *timing, int status, int64_t start_ns)
{
    int64_t elapsed = measure(timing->tally, start_ns + (own.depth ? 0 : own.start_up_ns));
    if (own.start_up == timing) {
        own.start_up = NULL;
        own.start_up_ns += elapsed;
    }
    if (own.depth == 0)
        own.start_up_ns = 0;
    count(timing, status, elapsed, !timing->tally->key.thread);
    if (timing->sampled)
        sample(timing->tally);
    if (timing->record->home == HOME_COPIED && own.depth == 0)
        copy_write_if_due(timing->sampled);
    return status;
}

int timing_end(struct timing *timing, int status)
{
    if (!timing->tally)
        return status;
    bool nested = --own.depth > 0;
    if (unlikely(timing->record != load_relaxed(&record)))
        return status;
    if (unlikely(timing->start_ns || (own.required_start_ns && !nested)))
        return end_timed(timing, status,
                         timing->start_ns ? timing->start_ns : own.required_start_ns);
    count(timing, status, timing->tally->typical_ns, false);
    return status;
}

static bool are_equal(struct excerpt a, struct excerpt b)
{
    sanitizer_pause();
    bool equal = a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
    sanitizer_resume();
    return equal;
}

void timing_compare(struct timing *timing, bool live, enum record_value_kind kind,
                    struct excerpt cached, struct excerpt real, int status)
{
    if (!timing->tally || timing->record != record || (status == 0 && are_equal(cached, real)))
        return;
    live &= status == 0; /* an error in place of an answer is no mere change */
    struct record_row *row = timing->tally->row;
    uint64_t *counter = live ? &row->changes : &row->mismatches;
    if (__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED) == 0 && record->home != HOME_MEMORY) {
        struct record_mismatch mismatch = {.live = live, .status = status, .kind = kind};
        sanitizer_pause();
        sites_add_mismatch(timing->tally, &mismatch, cached,
                           status ? (struct excerpt){"", 0} : real);
        sanitizer_resume();
    }
    if (!live &&
        (settings.stats == STATS_ON || record->home == HOME_MEMORY || record->lacks_mismatch))
        stats_tell_of_mismatch(tally_function(timing->tally), row);
}
