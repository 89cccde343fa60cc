#include "profile/cold_starts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double WARM_START_NS = 12e6;
static const double COLD_EXIT_NS = 45e6; /* which no intercepted call shows */

/* A process that starts the driver sooner than this after the holder only gets in its way. */
static const double LEAST_LEAD_NS = 40e6;

static int by_driver_start(const void *left, const void *right)
{
    int hosts =
        strcmp((*(struct process *const *)left)->host, (*(struct process *const *)right)->host);
    int64_t a = (*(struct process *const *)left)->driver_began_ns;
    int64_t b = (*(struct process *const *)right)->driver_began_ns;
    return hosts ?: (a > b) - (a < b);
}

/* The holder has had `lead_ns` for its own cold start. */
static double start_saving(double cold_ns, double lead_ns)
{
    return lead_ns < LEAST_LEAD_NS ? 0 : fmin(cold_ns, lead_ns) - WARM_START_NS;
}

/* The GPU is busy from the first of some overlapping processes' starts to the last of their exits.
 * Only that first start can be cold, and it is over when any of them is. Returns how many they are.
 */
static size_t settle_busy_period(struct process **sorted, size_t count, int64_t run_started_ns)
{
    struct process *first = sorted[0];
    int64_t ready_ns = INT64_MAX, idle_ns = first->driver_began_ns;
    bool was_held = false;
    size_t members = 0;
    for (; members < count && sorted[members]->host == first->host &&
           sorted[members]->driver_began_ns <= idle_ns;
         members++) {
        const struct process *process = sorted[members];
        ready_ns = process->driver_ready_ns < ready_ns ? process->driver_ready_ns : ready_ns;
        idle_ns = process->ended_ns > idle_ns ? process->ended_ns : idle_ns;
        was_held |= process->had_holder;
    }
    double cold_ns = (double)(ready_ns - first->driver_began_ns);
    first->started_cold = cold_ns >= COLD_START_NS && !was_held;
    if (first->started_cold) {
        double saved_ns = start_saving(cold_ns, (double)(first->driver_began_ns - run_started_ns));
        first->ns[COLD_START] = saved_ns * (1 + COLD_EXIT_NS / (cold_ns - WARM_START_NS));
        if (first->only_asks)
            first->ns[STARTING] = fmax(0, first->ns[STARTING] + (members == 1 ? COLD_EXIT_NS : 0) -
                                              first->ns[COLD_START]);
    }
    return members;
}

void find_cold_starts(struct process *const *processes, int64_t started_ns)
{
    size_t all = 0, count = 0;
    int64_t earliest_ns = INT64_MAX;
    for (; processes[all]; all++) {
        int64_t began_ns = processes[all]->run_started_ns ?: processes[all]->started_ns;
        earliest_ns = began_ns < earliest_ns ? began_ns : earliest_ns;
    }
    struct process **sorted = allocate((all + 1) * sizeof(void *));
    for (size_t i = 0; i < all; i++) {
        processes[i]->ns[COLD_START] = 0;
        if (processes[i]->driver_began_ns)
            sorted[count++] = processes[i];
    }
    qsort(sorted, count, sizeof(void *), by_driver_start);
    bool holding_helps = false;
    for (size_t at = 0, members; at < count; at += members) {
        members = settle_busy_period(sorted + at, count - at, started_ns ?: earliest_ns);
        holding_helps |= sorted[at]->ns[COLD_START] > 0;
    }
    /* Without the snapshot, nothing beats a warm start. */
    for (size_t i = 0; i < count; i++)
        if (!sorted[i]->fits_snapshot && (holding_helps || !sorted[i]->started_cold))
            sorted[i]->ns[STARTING] = 0;
}
