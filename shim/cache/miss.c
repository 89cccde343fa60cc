#include "miss.h"

#include "base/message.h"
#include "capture.h"
#include "elf/exit.h"
#include "elf/libraries.h"
#include "single_flight.h"

char settings_complaint[256];

void report_bad_setting(void)
{
    static atomic_bool was_reported;
    if (process_started() && *settings_complaint && !atomic_exchange(&was_reported, true)) {
        print_message("%s; nothing is cached", settings_complaint);
        profile_note_bad_setting();
    }
}

bool miss_admits(enum function function)
{
    if (unlikely(slow_reasons & ~SLOW_OBSERVING || !load_relaxed(&process_mark.is_set))) {
        report_bad_setting();
        process_set_mark();
        if (slow_reasons & SLOW_GAVE_UP)
            profile_note_missed("found the loader locked, and so could compare nothing");
        if (process_may_answer())
            notice_unloads(); /* another thread may be inside dlclose */
        if (!process_may_answer())
            return false;
    }
    return !settings.skip_function[function];
}

enum lifetime miss_lifetime(const struct query *query)
{
    enum lifetime lifetime = query->row->lifetime;
    unsigned last = query->output.last_attribute;
    enum api api = query->row->api;
    if (!query->is_keepable || (api_has_sessions(api) && !calls_are_seen(api)) ||
        (last && memchr(settings.skip_attribute, true, last + 1)))
        return UNKEPT;
    if (query->names != NUMBERED) {
        enum lifetime limit = attribute_lifetime(query->names, query->attribute);
        bool skipped = settings.skip_attribute[attribute_slot(query->names, query->attribute)];
        lifetime = skipped ? UNKEPT : limit < lifetime ? limit : lifetime;
    }
    return lifetime < FIXED && settings.max_age_ns == 0 ? UNKEPT : lifetime;
}

/* One call on its way through the slow path. */
struct miss {
    const struct query *query;
    keep_test *may_keep;
    enum lifetime lifetime;
    unsigned generation;
    struct answer *answer; /* or NULL */
    struct timing timing;
    bool was_kept;
};

static bool give_if_good(struct miss *miss)
{
    struct answer *answer = miss->answer;
    if (!answer || !answer_is_good(miss->query, answer) || !query_give(miss->query, answer))
        return false;
    timing_note_hit(&miss->timing, load_relaxed(&answer->cost_ns));
    return true;
}

/* A first call is cold, which matters only if it is short. A runtime's also starts the driver. */
static unsigned cost_of(const struct miss *miss, int64_t elapsed_ns)
{
    bool is_known = miss->answer && miss->answer->cost_ns;
    bool is_typical = elapsed_ns >= SLOW_CALL_NS && miss->query->row->api != CUDA_RUNTIME;
    if (!is_known && !is_typical)
        return timing_least_cost(capture_for_nothing, (void *)miss->query);
    return elapsed_ns < UINT32_MAX ? elapsed_ns : UINT32_MAX;
}

static void keep(struct miss *miss, struct capture *capture)
{
    const struct query *query = miss->query;
    struct reading *reading = &capture->reading;
    bool was_muted = timing_mute(true);
    bool first = !miss->answer || answer_expiry(miss->answer) <= EMPTY;
    if (capture->learned == CAPTURE_HOLES || (first && !miss->may_keep(query)))
        *reading = (struct reading){reading->api, reading->generation, .expires = REFUSED};
    else if (record_wanted && settings.mode == MODE_CACHE)
        reading->cost_ns = cost_of(miss, capture->elapsed_ns);
    timing_mute(was_muted);
    miss->was_kept = exit_watch(query->key.real);
    if (miss->was_kept && store_keep(query->key, reading) && miss->lifetime == CARD) {
        store_end_device(CUDA_DRIVER, query->key.device);
        store_end_device(CUDA_RUNTIME, query->key.device);
        reading->generation = store_generation(reading->api);
        store_keep(query->key, reading);
    }
}

NOINLINE void compare(struct miss *miss, const struct capture *capture)
{
    const struct query *query = miss->query;
    unsigned char scratch[capture_size(query)];
    int number = load_relaxed(&miss->answer->number);
    struct excerpt cached = {&number, sizeof number};
    struct excerpt real = {&capture->reading.number, sizeof number};
    enum record_value_kind kind = VALUE_NUMBER;
    if (query->buffer || query->packed_size > sizeof number) {
        struct value *value = answer_value(miss->answer);
        if (!value_copy(value, scratch))
            return;
        cached = (struct excerpt){scratch, value->size};
        real = (struct excerpt){capture->reading.bytes, capture->reading.size};
        kind = is_text(query) ? VALUE_TEXT : VALUE_BYTES;
    }
    if (capture->learned == CAPTURE_EXACT || capture->status != 0)
        timing_compare(&miss->timing, miss->lifetime < FIXED, kind, cached, real, capture->status);
}

/* Calls the real function, and keeps its answer or, if that is a repeat, verifies the kept one. */
NOINLINE int fetch(struct miss *miss)
{
    const struct query *query = miss->query;
    max_align_t
        scratch[settings.mode == MODE_PROFILE ? 1 : capture_size(query) / sizeof(max_align_t)];
    int64_t expires = miss->lifetime >= FIXED ? FOREVER : store_live_expiry();
    struct capture capture = {.reading = {query->row->api, miss->generation, expires}};
    if (settings.mode == MODE_PROFILE) { /* which only needs to know what the cache would hold */
        capture.status = forward_anew(query);
        capture.learned = capture.status == 0 ? CAPTURE_EXACT : CAPTURE_NOTHING;
    } else {
        capture_run(query, miss->answer ? answer_value(miss->answer) : NULL, scratch, &capture);
    }

    if (miss->timing.repeat)
        compare(miss, &capture);
    else if (capture.learned != CAPTURE_NOTHING)
        keep(miss, &capture);
    return capture.status;
}

/* A thread that is fetching an answer waits for no other, and so never for itself. */
NOINLINE int fetch_once(struct miss *miss)
{
    static _Thread_local bool is_fetching;
    timing_require(&miss->timing);
    if (settings.mode != MODE_CACHE || is_fetching || wants_new_values)
        return fetch(miss);
    is_fetching = true;
    struct flight flight = flight_join(miss->query->key);
    miss->answer = store_find(miss->query->key);
    miss->was_kept = give_if_good(miss);
    int status = miss->was_kept ? 0 : fetch(miss);
    struct answer *kept = miss->was_kept ? store_find(miss->query->key) : NULL;
    flight_end(flight, miss->query->key, kept && answer_is_good(miss->query, kept));
    is_fetching = false;
    return status;
}

INLINE int profile_repeat(struct miss *miss)
{
    miss->timing.repeat = true;
    timing_before_real(&miss->timing);
    return timing_after_real(&miss->timing, forward(miss->query));
}

static int serve(struct miss *miss, enum function function)
{
    const struct query *query = miss->query;
    if (!miss_admits(function))
        return forward_anew(query);
    miss->lifetime = miss_lifetime(query);
    if (miss->lifetime == UNKEPT)
        return forward(query);
    miss->generation = store_generation(query->row->api);
    miss->answer = store_find(query->key);
    if (miss->answer && answer_expiry(miss->answer) == REFUSED)
        return forward(query);
    if (settings.mode == MODE_CACHE)
        return give_if_good(miss) ? 0 : fetch_once(miss);
    miss->timing.repeat = miss->answer && answer_is_good(query, miss->answer);
    if (!miss->timing.repeat)
        return fetch_once(miss);
    return settings.mode == MODE_PROFILE ? profile_repeat(miss) : fetch(miss);
}

int miss(enum function function, const struct query *query, keep_test *may_keep)
{
    struct miss miss = {query, may_keep};
    timing_begin(&miss.timing, function, query->key.real, query->arguments);
    return timing_end(&miss.timing, serve(&miss, function));
}
