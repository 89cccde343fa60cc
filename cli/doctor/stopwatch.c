#include "doctor/stopwatch.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>

enum { BATCH_NS = 2000000, BATCHES = 5 };

int invoke(struct call call)
{
    return call.function ? call_with(call.function, call.arguments) : NO_SUCH_FUNCTION;
}

bool require(struct stopwatch *watch, const char *name, struct call call)
{
    char *fault = watch->diagnosis->fault;
    int error = invoke(call);
    if (!call.function)
        snprintf(fault, sizeof watch->diagnosis->fault, "it has no %s", name);
    else if (error)
        snprintf(fault, sizeof watch->diagnosis->fault, "%s returned error %d", name, error);
    return !error;
}

void note_time(struct stopwatch *watch, const char *name, const char *detail, double ns, int error)
{
    struct diagnosis *diagnosis = watch->diagnosis;
    if (diagnosis->count == MAX_TIMINGS)
        return;
    struct timing timing = {.ns = ns, .error = error};
    snprintf(timing.function, sizeof timing.function, "%s", name);
    snprintf(timing.detail, sizeof timing.detail, "%s", detail);
    diagnosis->timings[diagnosis->count++] = timing;
}

static double time_batch(struct call call, struct call undo, long calls)
{
    int64_t started = clock_ns(CLOCK_MONOTONIC);
    for (long i = 0; i < calls; i++) {
        invoke(call);
        if (undo.function)
            invoke(undo);
    }
    return (double)(clock_ns(CLOCK_MONOTONIC) - started);
}

/* The best of a few batches: other work on the machine can only make one slower. */
void time_call(struct stopwatch *watch, const char *name, const char *detail, struct call call,
               struct call undo)
{
    if (!call.function)
        return;
    int status = invoke(call), error = status == watch->usual_status ? 0 : status;
    invoke(undo);
    long calls = 1;
    while (!error && time_batch(call, undo, calls) < BATCH_NS)
        calls *= 2;
    double best = INFINITY;
    for (int batch = 0; batch < BATCHES && !error; batch++)
        best = fmin(best, time_batch(call, undo, calls) / (double)calls);
    note_time(watch, name, detail, error ? 0 : best, error);
}
