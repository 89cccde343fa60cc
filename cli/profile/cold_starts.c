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

/* How much longer than at a warm driver the first starts of a busy period took. Starts that overlap
 * take turns in the kernel, so eight warm ones take as long as a cold one, and they end together.
 * If any of them was quick, the GPU was warm. */
static double excess_ns(struct process *const *members, size_t count)
{
    int64_t began_ns = members[0]->driver_began_ns, first_ready_ns = INT64_MAX, last_ready_ns = 0;
    size_t queued = 0;
    for (; queued < count && members[queued]->driver_began_ns <= first_ready_ns; queued++) {
        int64_t ready_ns = members[queued]->driver_ready_ns;
        first_ready_ns = ready_ns < first_ready_ns ? ready_ns : first_ready_ns;
        last_ready_ns = ready_ns > last_ready_ns ? ready_ns : last_ready_ns;
    }
    return fmin((double)(first_ready_ns - began_ns) - WARM_START_NS,
                (double)(last_ready_ns - began_ns) - (double)queued * WARM_START_NS);
}

/* The GPU is busy from the first of some overlapping processes' starts to the last of their exits.
 * Only that first start can be cold. Returns how many they are. */
static size_t settle_busy_period(struct process **sorted, size_t count, int64_t run_started_ns)
{
    struct process *first = sorted[0];
    int64_t idle_ns = first->driver_began_ns;
    bool was_held = false;
    size_t members = 0;
    for (; members < count && sorted[members]->host == first->host &&
           sorted[members]->driver_began_ns <= idle_ns;
         members++) {
        const struct process *process = sorted[members];
        idle_ns = process->ended_ns > idle_ns ? process->ended_ns : idle_ns;
        was_held |= process->had_holder;
    }
    double cold_ns = WARM_START_NS + excess_ns(sorted, members);
    first->started_cold = cold_ns >= COLD_START_NS && !was_held;
    if (!first->started_cold)
        return members;

    /* The holder has had this long for its own cold start. */
    double lead_ns = (double)(first->driver_began_ns - run_started_ns);
    if (lead_ns < LEAST_LEAD_NS) {
        first->ns[STARTING] += first->only_asks && members == 1 ? COLD_EXIT_NS : 0;
        return members;
    }
    double saved_ns = fmin(cold_ns, lead_ns) - WARM_START_NS;
    first->ns[COLD_START] = saved_ns + COLD_EXIT_NS;
    for (size_t i = 0; i < members; i++) {
        double later_ns = (double)(sorted[i]->driver_began_ns - first->driver_began_ns);
        sorted[i]->ns[STARTING] = fmax(0, sorted[i]->ns[STARTING] - fmax(0, saved_ns - later_ns));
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
