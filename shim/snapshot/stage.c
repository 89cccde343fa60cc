/* No thread waits here for another. Each that needs the driver started calls cuInit itself, which
 * may be repeated, and the stage changes only afterwards. */
#include "stage.h"

#include "answers.h"
#include "elf/symbols.h"
#include "fingerprint.h"
#include "forecast.h"
#include "handlers.h"
#include "profile/profile.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

_Atomic enum stage snapshot_stage;
struct source source = {.credited = FUNCTION_COUNT};
_Thread_local bool is_in_own_call;

static atomic_bool was_ended; /* perhaps before the settings were read */
static atomic_bool runtime_has_handler;

bool stage_move(enum stage from, enum stage to)
{
    return atomic_compare_exchange_strong(&snapshot_stage, &from, to);
}

void snapshot_prepare(void)
{
    if (!settings.snapshot || settings.snapshot_age_ns == 0 || settings.mode == MODE_PROFILE ||
        !answers_prepare() || !fingerprint_prepare())
        return;
    snapshot_stage = WAITING;
    if (was_ended)
        snapshot_stage = OVER;
}

bool snapshot_sees(enum function function)
{
    return function_rows[function].api <= CUDA_RUNTIME &&
           (!process_started() || snapshot_stage != OVER);
}

bool snapshot_wants(enum function function)
{
    return snapshot_sees(function) && !is_in_own_call;
}

bool snapshot_is_put_off(void)
{
    enum stage stage = snapshot_stage;
    return stage == OPENING || stage == PUT_OFF || stage == FAILED;
}

bool source_contains(const void *address)
{
    return source.start <= (uintptr_t)address && (uintptr_t)address < source.end;
}

bool find_driver(struct object *driver)
{
    return source.api == CUDA_DRIVER ? object_at((void *)source.start, driver)
                                     : object_named(CUDA_DRIVER_LIBRARY, driver);
}

static int start_driver(void)
{
    struct object driver;
    void *real = find_driver(&driver) ? object_symbol(&driver, "cuInit", UNVERSIONED) : NULL;
    return real ? driver_start(0, 0, 0, 0, 0, real) : 0;
}

static int start_runtime(void)
{
    int count, status = source.count_devices(&count);
    source.is_unstarted_runtime = false;
    return status;
}

/* A runtime that is starting for another reason must not be entered again, and then has loaded the
 * driver. So that is started alone, unless the caller is known to be outside. */
void start_late(const char *call, bool is_outside, enum stage next)
{
    struct object driver;
    int saved_errno = errno;
    bool wholly = source.is_unstarted_runtime && (is_outside || !find_driver(&driver));
    enum function credited = atomic_exchange(&source.credited, FUNCTION_COUNT);
    if (credited != FUNCTION_COUNT)
        profile_note_late_start(call, credited, answers_start_ns());
    if (next == OVER)
        profile_note_snapshot_would_end();
    is_in_own_call = true;
    int status = wholly ? start_runtime() : start_driver();
    is_in_own_call = false;
    handlers_renew();
    source.has_started = status == 0;
    if (status != 0) {
        source.late_error = status;
        answers_discard();
    }
    stage_move(PUT_OFF, status == 0 ? next : FAILED);
    errno = saved_errno;
}

int stage_end(const char *call, bool is_outside)
{
    if (is_in_own_call)
        return 0;
    was_ended = true;
    for (enum stage stage; (stage = snapshot_stage) != OVER && stage != FAILED;)
        if (stage == PUT_OFF)
            start_late(call, is_outside, OVER);
        else if (stage_move(stage, OVER) && stage == LEARNING)
            answers_save();
    return snapshot_stage == FAILED ? source.late_error : 0;
}

int snapshot_end(const char *call)
{
    return stage_end(call, false);
}

void stage_end_wholly(const char *call)
{
    bool is_due = snapshot_stage == PUT_OFF || source.is_unstarted_runtime;
    if (is_in_own_call ||
        (is_due && getpid() != source.process)) /* a child of vfork shares memory */
        return;
    if (is_due || snapshot_stage == OPENING)
        stage_end(call, true);
    int saved_errno = errno;
    if (source.is_unstarted_runtime && snapshot_stage == OVER) {
        start_runtime();
        if (!runtime_has_handler)
            handlers_renew();
    }
    errno = saved_errno;
}

/* A runtime may go on to start by itself, after the driver alone was started for it. */
bool stage_note_handler(word *arguments)
{
    if (is_in_own_call || snapshot_stage == WAITING || snapshot_stage == OPENING)
        return true;
    if (snapshot_stage != PUT_OFF && !source.is_unstarted_runtime)
        return false;
    if (source_contains((void *)arguments[2])) {
        runtime_has_handler = snapshot_stage != PUT_OFF;
        handlers_renew_after(arguments);
    } else if (runtime_has_handler) {
        source.is_unstarted_runtime = false;
    } else if (!handlers_wrap(arguments)) {
        snapshot_end("atexit");
    }
    return true;
}

/* New code may call the driver before it is guarded, so the start comes first. That is not for what
 * CUDA itself loads as it starts. A test for the driver must find what a runtime would have loaded.
 */
void snapshot_before_load(const char *path, int flags, const void *caller)
{
    struct object driver;
    forecast_load(path, flags, caller);
    if (snapshot_stage != PUT_OFF || source_contains(caller) || object_named(path, NULL) ||
        (find_driver(&driver) && object_segment(&driver, caller)))
        return;
    if (!strstr(path, "libcuda.so") == !(flags & RTLD_NOLOAD))
        snapshot_end("dlopen");
}

/* The runtime might go, and would have left a started driver behind. */
void snapshot_before_close(const void *caller)
{
    forecast_close(caller);
    if (snapshot_stage == PUT_OFF && source.api == CUDA_RUNTIME)
        snapshot_end("dlclose");
}

/* A fork that no guard saw. The child's questions fail, as those of a started driver's child do. */
void snapshot_after_fork(void)
{
    if (snapshot_stage == OVER || snapshot_stage == WAITING || snapshot_stage == FAILED)
        return;
    source.is_unstarted_runtime = false;
    snapshot_stage = OVER;
}

void snapshot_after_unload(uintptr_t start, uintptr_t end)
{
    if (!settings.snapshot || source.start != start)
        return;
    source.is_unstarted_runtime = false;
    snapshot_stage = OVER; /* nothing is saved here, because every load waits for this */
}

void snapshot_at_exit(void)
{
    forecast_exit();
    if (snapshot_stage == LEARNING)
        answers_save();
}
