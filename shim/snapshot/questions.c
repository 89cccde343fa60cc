/* Answers a question from the snapshot, or learns its answer for the next process. */
#include "answers.h"
#include "base/message.h"
#include "base/sanitizer.h"
#include "cache/miss.h"
#include "elf/libraries.h"
#include "elf/symbols.h"
#include "fingerprint.h"
#include "stage.h"
#include "vendors/mps.h"

#include <errno.h>
#include <unistd.h>

/* A call that a snapshot can store. Its row is a copy, in which a cheap one has a lifetime too. */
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
    if (api == CUDA_RUNTIME ? !source.count_devices
                            : !object_answers_to(&library, CUDA_DRIVER_LIBRARY))
        return false;
    uint64_t fingerprint = fingerprint_for(&library, api == CUDA_RUNTIME);
    source.had_snapshot = fingerprint && answers_open(fingerprint, &library);
    return fingerprint;
}

/* Another thread that comes meanwhile ends the snapshot, and then these moves fail. */
static void begin(enum function function, void *real, const struct query *query,
                  bool (*guard_imports)(void))
{
    int saved_errno = errno;
    sanitizer_pause();
    if (!open_snapshot(function_rows[function].api, real))
        stage_move(OPENING, OVER);
    else if (source.had_snapshot && settings.mode == MODE_CACHE &&
             (!query || answers_find(function, query)) && guard_imports()) {
        source.is_unstarted_runtime = query;
        if (!stage_move(OPENING, PUT_OFF))
            source.is_unstarted_runtime = false;
    } else
        stage_move(OPENING, LEARNING);
    sanitizer_resume();
    errno = saved_errno;
}

/* After a real call about this device has succeeded. Nothing is stored under MPS, nor if a second
 * library has cuInit: one may forward to the other, and need its own call of that. */
static void confirm(int device, int64_t start_ns)
{
    struct object driver;
    int saved_errno = errno;
    source.has_started = true;
    if (find_driver(&driver) && sole_definition("cuInit") &&
        !mps_is_on(object_symbol(&driver, "cuDeviceGetAttribute", UNVERSIONED), device))
        answers_confirm(&driver, start_ns);
    else
        answers_discard();
    errno = saved_errno;
}

/* The first answer stands for the start that is put off. */
static int answer(enum function function, void *real, const word *arguments)
{
    static atomic_bool start_is_counted;
    bool is_start = !atomic_exchange(&start_is_counted, true);
    int status =
        call_with_known_status(function, real, arguments, 0, is_start ? answers_start_ns() : 0);
    if (is_start)
        source.credited = function;
    return status;
}

static int initialise(void *real, const word *arguments, dispatcher *pass_on)
{
    if (snapshot_stage == PUT_OFF)
        return answer(FN_cuInit, real, arguments);
    bool verifies = settings.mode == MODE_VERIFY && source.had_snapshot;
    int64_t began_ns = now_ns();
    is_in_own_call = true;
    int status = verifies ? call_with_known_status(FN_cuInit, real, arguments, 0, 0)
                          : pass_on(FN_cuInit, real, arguments);
    is_in_own_call = false;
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
    timing_begin(&timing, function, query->key.real, query->arguments);
    timing_require(&timing);
    is_in_own_call = true;
    capture_run(query, NULL, scratch, &capture);
    is_in_own_call = false;
    if (stored) {
        verify(&timing, query, stored, &capture);
    } else if (capture.learned == CAPTURE_EXACT) {
        confirm(query->key.device == NO_DEVICE ? 0 : (int)query->key.device, now_ns() - began_ns);
        answers_add(function, query, &capture.reading);
    } else if (!source.has_started) {
        /* A later start may see other variables than the fingerprint has. */
        snapshot_end(function_name(function));
    }
    return timing_end(&timing, capture.status);
}

static int ask(enum function function, const struct query *query, dispatcher *pass_on)
{
    static atomic_uint repeats;
    const struct snapshot_entry *stored = answers_find(function, query);
    if (stored && ++repeats > SNAPSHOT_MOST_ANSWERS)
        stage_end(function_name(function), true);
    if (snapshot_stage == PUT_OFF && stored && answers_are_fresh()) {
        answers_give(stored, query);
        return answer(function, query->key.real, query->arguments);
    }
    if (snapshot_stage == PUT_OFF)
        start_late(function_name(function), true, answers_are_fresh() ? LEARNING : OVER);
    if (snapshot_stage == FAILED && source.api == CUDA_DRIVER)
        return source.late_error;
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
                  bool (*guard_imports)(void))
{
    if (is_in_own_call || function == FN_cuDriverGetVersion)
        return pass_on(function, real, arguments);
    if (snapshot_stage == WAITING && leaves_unstarted(function)) {
        int status = pass_on(function, real, arguments);
        if (status == 0 && function_rows[function].api == CUDA_DRIVER)
            snapshot_end(function_name(function)); /* it has been started unseen */
        return status;
    }

    struct question question;
    bool is_init = function == FN_cuInit && (unsigned)arguments[0] == 0 && miss_admits(function);
    bool asks = snapshot_can_store(function) && read_question(&question, function, real, arguments);
    if ((is_init || asks) && stage_move(WAITING, OPENING))
        begin(function, real, asks ? &question.query : NULL, guard_imports);
    enum stage stage = snapshot_stage;
    if ((is_init || asks) && (stage == PUT_OFF || stage == LEARNING) && source_contains(real) &&
        function_rows[function].api == source.api)
        return is_init ? initialise(real, arguments, pass_on)
                       : ask(function, &question.query, pass_on);

    int error = stage_end(function_name(function), source_contains(real));
    /* A runtime learns of a failure from the driver, and sets its last error. */
    return error && !hands_out_functions(function) && function_rows[function].api == CUDA_DRIVER
               ? error
               : pass_on(function, real, arguments);
}
