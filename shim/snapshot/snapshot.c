/* No thread waits here for another. Each that needs the driver started calls cuInit itself, which
 * may be repeated, and the stage changes only afterwards. */
#include "snapshot.h"

#include "answers.h"
#include "base/message.h"
#include "base/sanitizer.h"
#include "cache/miss.h"
#include "elf/unloads.h"
#include "fingerprint.h"
#include "handlers.h"
#include "vendors/mps.h"

#include <errno.h>
#include <unistd.h>

_Atomic enum snapshot_stage snapshot_stage;
static atomic_bool was_ended; /* perhaps before the settings were read */

/* The library that was asked first. It is set while the stage is OPENING. */
static struct {
    atomic_uintptr_t start, end;
    enum api api;
    int (*count_devices)(int *count); /* of a runtime, which starts it */
    bool had_snapshot;
    pid_t process;
} source;

static atomic_bool runtime_is_unstarted, runtime_has_handler, has_started;
static atomic_int late_error;
static _Thread_local bool is_inside; /* a real call that this file has made */

static bool move(enum snapshot_stage from, enum snapshot_stage to)
{
    return atomic_compare_exchange_strong(&snapshot_stage, &from, to);
}

void snapshot_prepare(void)
{
    if (settings.snapshot_age_ns == 0 || settings.mode == MODE_PROFILE || !answers_prepare())
        return;
    fingerprint_prepare();
    snapshot_stage = WAITING;
    if (was_ended)
        snapshot_stage = OVER;
}

bool snapshot_sees_lookups(void)
{
    return snapshot_stage != OVER && !is_inside;
}

bool snapshot_stands_for(const void *address)
{
    return source.start <= (uintptr_t)address && (uintptr_t)address < source.end;
}

/* The driver. An interposer that defines cuInit stands for it. */
static bool find_driver(struct object *driver)
{
    return source.api == CUDA_DRIVER ? object_at((void *)source.start, driver)
                                     : object_named(CUDA_DRIVER_LIBRARY, driver);
}

static int start_driver(void)
{
    struct object driver;
    void *real = find_driver(&driver) ? object_symbol(&driver, "cuInit", UNVERSIONED) : NULL;
    return real ? call_observed(FN_cuInit, real, (word[ARGUMENT_LIMIT]){0}) : 0;
}

static int start_runtime(void)
{
    int count, status = source.count_devices(&count);
    runtime_is_unstarted = false;
    return status;
}

/* A runtime that is starting for another reason must not be entered again, and then has loaded the
 * driver. So that is started alone, unless the caller is known to be outside. */
static void start_late(bool is_outside, enum snapshot_stage next)
{
    struct object driver;
    int saved_errno = errno;
    bool wholly = runtime_is_unstarted && (is_outside || !find_driver(&driver));
    is_inside = true;
    int status = wholly ? start_runtime() : start_driver();
    is_inside = false;
    handlers_renew();
    has_started = status == 0;
    if (status != 0) {
        late_error = status;
        answers_discard();
    }
    move(PUT_OFF, status == 0 ? next : FAILED);
    errno = saved_errno;
}

static int end(bool is_outside)
{
    if (is_inside)
        return 0;
    was_ended = true;
    for (enum snapshot_stage stage; (stage = snapshot_stage) != OVER && stage != FAILED;)
        if (stage == PUT_OFF)
            start_late(is_outside, OVER);
        else if (move(stage, OVER) && stage == LEARNING)
            answers_save();
    return snapshot_stage == FAILED ? late_error : 0;
}

int snapshot_end(void)
{
    return end(false);
}

void snapshot_end_wholly(void)
{
    bool is_due = snapshot_stage == PUT_OFF || runtime_is_unstarted;
    if (is_inside || (is_due && getpid() != source.process)) /* a child of vfork shares memory */
        return;
    if (is_due || snapshot_stage == OPENING)
        end(true);
    int saved_errno = errno;
    if (runtime_is_unstarted && snapshot_stage == OVER) {
        start_runtime();
        if (!runtime_has_handler)
            handlers_renew();
    }
    errno = saved_errno;
}

/* A runtime may go on to start by itself, after the driver alone was started for it. */
bool snapshot_note_handler(word *arguments)
{
    if (is_inside || snapshot_stage == WAITING || snapshot_stage == OPENING)
        return true;
    if (snapshot_stage != PUT_OFF && !runtime_is_unstarted)
        return false;
    if (snapshot_stands_for((void *)arguments[2])) {
        runtime_has_handler = snapshot_stage != PUT_OFF;
        handlers_renew_after(arguments);
    } else if (runtime_has_handler) {
        runtime_is_unstarted = false;
    } else if (!handlers_wrap(arguments)) {
        snapshot_end();
    }
    return true;
}

/* The runtime might go, and would have left a started driver behind. */
void snapshot_before_close(void)
{
    if (snapshot_stage == PUT_OFF && source.api == CUDA_RUNTIME)
        snapshot_end();
}

/* A call that a snapshot can hold. Its row is a copy, in which a cheap one has a lifetime too. */
struct question {
    struct row row;
    struct query query;
};

static bool read_question(struct question *question, enum function function, void *real,
                          const word *arguments)
{
    question->row = function_rows[function];
    question->row.lifetime = question->row.lifetime ?: PER_ATTRIBUTE;
    query_read(&question->query, &question->row, real, arguments);
    return miss_admits(function) && miss_lifetime(&question->query) != UNKEPT;
}

static bool open_snapshot(enum api api, void *real)
{
    struct object library;
    if (!library_watch(real) || !object_at(real, &library))
        return false;
    source.api = api;
    source.process = getpid();
    source.count_devices = object_symbol(&library, "cudaGetDeviceCount", UNVERSIONED);
    source.start = library.start;
    source.end = library.end;
    if (api == CUDA_RUNTIME && !source.count_devices)
        return false;
    uint64_t fingerprint = fingerprint_for(&library, api == CUDA_RUNTIME);
    source.had_snapshot = fingerprint && answers_open(fingerprint, &library);
    return fingerprint;
}

/* Another thread that comes meanwhile ends the snapshot, and then these moves fail. */
static void begin(enum function function, void *real, const struct query *query,
                  bool (*guard)(void))
{
    int saved_errno = errno;
    sanitizer_pause();
    if (!open_snapshot(function_rows[function].api, real))
        move(OPENING, OVER);
    else if (source.had_snapshot && settings.mode == MODE_CACHE &&
             (!query || answers_find(function, query)) && guard()) {
        runtime_is_unstarted = query;
        if (!move(OPENING, PUT_OFF))
            runtime_is_unstarted = false;
    } else
        move(OPENING, LEARNING);
    sanitizer_resume();
    errno = saved_errno;
}

/* After a real call about this device has succeeded. Nothing is stored under MPS. */
static void confirm(int device, int64_t start_ns)
{
    struct object driver;
    int saved_errno = errno;
    has_started = true;
    if (find_driver(&driver) &&
        !mps_is_on(object_symbol(&driver, "cuDeviceGetAttribute", UNVERSIONED), device))
        answers_confirm(&driver, start_ns);
    else
        answers_discard();
    errno = saved_errno;
}

static int initialise(void *real, const word *arguments, dispatcher *pass_on)
{
    if (snapshot_stage == PUT_OFF)
        return call_foreseen(FN_cuInit, real, arguments, 0, answers_start_ns());
    bool verifies = settings.mode == MODE_VERIFY && source.had_snapshot;
    int64_t began_ns = now_ns();
    is_inside = true;
    int status = verifies ? call_foreseen(FN_cuInit, real, arguments, 0, 0)
                          : pass_on(FN_cuInit, real, arguments);
    is_inside = false;
    if (status == 0)
        confirm(0, now_ns() - began_ns);
    else
        answers_discard();
    return status;
}

static void verify(struct timing *timing, const struct query *query,
                   const struct snapshot_entry *stored, const struct capture *capture)
{
    const struct reading *real = &capture->reading;
    const void *bytes = real->bytes ?: &real->number;
    if (capture->status == 0 && capture->learned != CAPTURE_EXACT)
        return;
    timing->repeat = true;
    timing_compare(timing, miss_lifetime(query) < FIXED,
                   is_one_int(query) ? VALUE_NUMBER
                   : is_text(query)  ? VALUE_TEXT
                                     : VALUE_BYTES,
                   (struct excerpt){stored->bytes, stored->size},
                   (struct excerpt){bytes, real->size}, capture->status);
    sanitizer_pause();
    if (capture->status != 0 || real->size != stored->size ||
        memcmp(bytes, stored->bytes, real->size) != 0) {
        if (answers_discard() && (capture->status != 0 || miss_lifetime(query) >= FIXED))
            print_message("the snapshot differs from the driver, and has been removed");
    }
    sanitizer_resume();
}

NOINLINE int learn(enum function function, const struct query *query,
                   const struct snapshot_entry *stored)
{
    max_align_t scratch[capture_size(query) / sizeof(max_align_t)];
    struct capture capture = {0};
    struct timing timing;
    int64_t began_ns = now_ns();
    call_begin(&timing, function, query->key.real, query->arguments);
    timing_require(&timing);
    is_inside = true;
    capture_run(query, NULL, scratch, &capture);
    is_inside = false;
    if (stored) {
        verify(&timing, query, stored, &capture);
    } else if (capture.learned == CAPTURE_EXACT) {
        confirm(query->key.device == NO_DEVICE ? 0 : (int)query->key.device, now_ns() - began_ns);
        answers_add(function, query, &capture.reading);
    } else if (!has_started) {
        snapshot_end(); /* a later start may see other variables than the fingerprint has */
    }
    return timing_end(&timing, capture.status);
}

static int ask(enum function function, const struct query *query, dispatcher *pass_on)
{
    /* A loop belongs to the ordinary cache, whose hits are faster. */
    enum { MOST_REPEATS = 2000 };
    static atomic_uint repeats;
    const struct snapshot_entry *stored = answers_find(function, query);
    if (stored && ++repeats > MOST_REPEATS)
        end(true);
    if (snapshot_stage == PUT_OFF && stored && answers_are_fresh()) {
        static atomic_bool start_is_counted;
        bool is_start = source.api == CUDA_RUNTIME && !atomic_exchange(&start_is_counted, true);
        answers_give(stored, query);
        return call_foreseen(function, query->key.real, query->arguments, 0,
                             is_start ? answers_start_ns() : 0);
    }
    if (snapshot_stage == PUT_OFF)
        start_late(true, answers_are_fresh() ? LEARNING : OVER);
    if (snapshot_stage == FAILED && source.api == CUDA_DRIVER)
        return late_error;
    if (snapshot_stage == LEARNING && (!stored || settings.mode == MODE_VERIFY))
        return learn(function, query, stored);
    return pass_on(function, query->key.real, query->arguments);
}

/* Before the start, a driver's question fails, and a runtime's version is no reason to start. */
static bool leaves_unstarted(enum function function)
{
    return function == FN_cudaDriverGetVersion || function == FN_cudaRuntimeGetVersion ||
           (function_rows[function].api == CUDA_DRIVER && snapshot_can_store(function));
}

int snapshot_call(enum function function, void *real, const word *arguments, dispatcher *pass_on,
                  bool (*guard)(void))
{
    if (is_inside || function == FN_cuDriverGetVersion)
        return pass_on(function, real, arguments);
    if (snapshot_stage == WAITING && leaves_unstarted(function)) {
        int status = pass_on(function, real, arguments);
        if (status == 0 && function_rows[function].api == CUDA_DRIVER)
            snapshot_end(); /* it has been started unseen */
        return status;
    }

    struct question question;
    bool is_init = function == FN_cuInit && (unsigned)arguments[0] == 0 && miss_admits(function);
    bool asks = snapshot_can_store(function) && read_question(&question, function, real, arguments);
    if ((is_init || asks) && move(WAITING, OPENING))
        begin(function, real, asks ? &question.query : NULL, guard);
    enum snapshot_stage stage = snapshot_stage;
    if ((is_init || asks) && (stage == PUT_OFF || stage == LEARNING) && snapshot_stands_for(real) &&
        function_rows[function].api == source.api)
        return is_init ? initialise(real, arguments, pass_on)
                       : ask(function, &question.query, pass_on);

    bool is_lookup = function == FN_cuGetProcAddress || function == FN_cuGetProcAddress_v2;
    int error = end(snapshot_stands_for(real));
    /* A runtime learns of a failure from the driver, and sets its last error. */
    return error && !is_lookup && function_rows[function].api == CUDA_DRIVER
               ? error
               : pass_on(function, real, arguments);
}

/* A fork that no guard saw. The child's questions fail, as those of a started driver's child do. */
void snapshot_after_fork(void)
{
    if (snapshot_stage == OVER || snapshot_stage == WAITING || snapshot_stage == FAILED)
        return;
    runtime_is_unstarted = false;
    snapshot_stage = OVER;
}

void snapshot_after_unload(uintptr_t start, uintptr_t end)
{
    if (!settings.snapshot || source.start != start)
        return;
    runtime_is_unstarted = false;
    if (atomic_exchange(&snapshot_stage, OVER) == LEARNING)
        answers_save();
}

void snapshot_at_exit(void)
{
    if (snapshot_stage == LEARNING)
        answers_save();
}
