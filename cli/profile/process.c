#include "profile/process.h"

#include "base/clock.h"
#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double row_saving(const struct record_row *row)
{
    return row->flags & (ROW_NESTED | ROW_INITIALISES) ? 0 : (double)row->saved_ns;
}

/* A pid may be in use again, or have executed another program; the mapping is proof. */
static bool has_mapped(int pid, const char *path)
{
    FILE *maps = fopen(format("/proc/%d/maps", pid), "re");
    if (!maps)
        return false;
    bool found = false;
    for (char line[PATH_MAX + 128]; !found && fgets(line, sizeof line, maps);)
        found = strstr(line, basename(path));
    fclose(maps);
    return found;
}

static bool is_this_host(const char *name)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return strcmp(name, host) == 0;
}

static void find_state(struct process *process, const struct record_header *header,
                       const char *path)
{
    process->ended_ns = header->seen_ns;
    if (header->exited) {
        process->state = "exited";
    } else if (!is_this_host(process->host)) {
        process->state = "unknown";
    } else if (has_mapped(header->pid, path)) {
        process->state = "running";
        process->ended_ns = clock_ns(CLOCK_REALTIME);
    } else {
        process->state = "ended";
    }
    process->ends_early = !header->exited && process->ended_ns == header->seen_ns;
    process->lags = !header->exited && header->flags & RECORD_IS_COPY;
    if (process->ended_ns < process->started_ns)
        process->ended_ns = process->started_ns;
}

/* The time of a row's NVML initialisations, leaving out the process's first. Other vendors' later
 * ones are free. */
static double add_nvml_restarts(struct process *process, const struct record_row *row, bool *first)
{
    uint64_t restarts = row->count - *first;
    double time_ns = (double)row->time_ns * (double)restarts / (double)row->count;
    *first = false;
    process->nvml_restarts.count += restarts;
    process->nvml_restarts.time_ns += time_ns;
    return time_ns;
}

/* A process ends when its busiest thread does. */
static void measure_threads(struct process *process, const struct record *record)
{
    struct map threads = {0};
    bool first_nvml = true;
    double unsaved_ns = 0;
    for (uint32_t i = 0; i < record->counts[ENTRY_ROW]; i++) {
        const struct record_row *row = &record->rows[i];
        if (row->flags & ROW_NESTED || !row->count)
            continue;
        double *ns = map_at(&threads, &row->thread, sizeof row->thread, sizeof process->ns);
        process->count += row->count;
        ns[SPENT] += (double)row->time_ns;
        ns[SAVED] += row_saving(row);
        if (!(row->flags & ROW_INITIALISES))
            ns[AVOIDABLE] += (double)row->time_ns;
        else if (starts_with(record->text + row->function, "nvml"))
            ns[AVOIDABLE] += add_nvml_restarts(process, row, &first_nvml);
        for (enum measure measure = 0; measure < MEASURES; measure++)
            process->ns[measure] = fmax(process->ns[measure], ns[measure]);
        unsaved_ns = fmax(unsaved_ns, ns[SPENT] - ns[SAVED]);
    }
    /* Nor can it end before the thread with the most left to do, such as starting the driver. */
    if (record->header.exited && strcmp(record->text + record->header.mode, "cache") != 0)
        process->ns[SAVED] =
            fmin(process->ns[SAVED],
                 fmax(0, (double)(process->ended_ns - process->started_ns) - unsaved_ns));
}

struct process describe_process(struct map *accounts, const struct record *record, const char *path)
{
    const struct record_header *header = &record->header;
    struct process process = {
        .host = intern(record->text + header->host),
        .command = intern(record->text + header->command),
        .owner = find_owner(accounts, record, is_this_host(record->text + header->host)),
        .pid = header->pid,
        .parent_pid = header->parent_pid,
        .rank = header->rank,
        .started_ns = header->started_ns,
    };
    find_state(&process, header, path);
    measure_threads(&process, record);
    return process;
}

static double by_start(const void *process)
{
    return (double)((const struct process *)process)->started_ns;
}

static double by_end(const void *process)
{
    return (double)((const struct process *)process)->ended_ns;
}

/* How many of the first `count`, which are in order of their ends, had ended by `time`. */
static size_t ended_by(struct process **processes, size_t count, int64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (processes[middle]->ended_ns <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

double longest_chain(const struct map *processes, enum measure measure)
{
    struct process **sorted = map_values(processes, by_end);
    size_t count = map_size(processes);
    double *best = allocate((count + 1) * sizeof *best); /* among the first i */
    for (size_t i = 0; i < count; i++) {
        double before = best[ended_by(sorted, i, sorted[i]->started_ns)];
        best[i + 1] = fmax(best[i], before + sorted[i]->ns[measure]);
    }
    return best[count];
}

double time_covered(const struct map *processes)
{
    int64_t covered = 0, reached = 0;
    for (struct process **at = map_values(processes, by_start); *at; at++) {
        int64_t from = (*at)->started_ns > reached ? (*at)->started_ns : reached;
        if ((*at)->ended_ns > from) {
            covered += (*at)->ended_ns - from;
            reached = (*at)->ended_ns;
        }
    }
    return (double)covered;
}
