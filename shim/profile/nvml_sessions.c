#include "nvml_sessions.h"

#include <sys/param.h>

static void note_opening(struct nvml_sessions *sessions)
{
    if (atomic_exchange(&sessions->is_closed, false)) {
        sessions->restarts++;
        sessions->opening_ns = 0;
        __atomic_fetch_add(&record->header->nvml_restarts, 1, __ATOMIC_RELAXED);
    }
}

void nvml_sessions_add(struct counter *counter, int64_t elapsed_ns)
{
    enum function function = counter_function(counter);
    const struct row *row = &function_rows[function];
    struct nvml_sessions *sessions = &counters->nvml;
    if (row->api != NVML || row->flags & ALWAYS_SLOW)
        return;
    if (row->flags & INITIALISES)
        note_opening(sessions);
    unsigned restarts = sessions->restarts;
    bool is_getter = !(row->flags & HOLD_SPARES);
    if (is_getter && atomic_exchange(&counter->slow_in_session, restarts + 1) == restarts + 1)
        return;
    if (restarts)
        counter_add(is_getter ? &record->header->nvml_first_calls_ns
                              : &record->header->nvml_restart_ns,
                    elapsed_ns, true);
    if (function == FN_nvmlShutdown)
        sessions->is_closed = true;
    else if (!(row->flags & ANSWERED)) /* whose hits have a saving of their own */
        sessions->opening_ns += elapsed_ns;
}

unsigned profile_nvml_opening_ns(void)
{
    struct counters *table = counters;
    return table ? MIN(table->nvml.opening_ns, UINT32_MAX) : 0;
}

void profile_note_nvml_closed(int64_t elapsed_ns, uint64_t spared)
{
    struct counters *table = counters;
    if (table)
        table->nvml.is_closed = true;
    counters_adjust_saving(FN_nvmlShutdown, elapsed_ns * (int64_t)spared);
}
