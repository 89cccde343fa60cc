#include "profile/process.h"

#include "base/clock.h"
#include "base/text.h"
#include "profile/costs.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

struct process describe_process(struct map *accounts, const struct record *record, const char *path)
{
    const struct record_header *header = &record->header;
    struct process process = {
        .host = intern(record->text + header->host),
        .command = intern(record->text + header->command),
        .started_by = intern(record->text + header->started_by),
        .owner = find_owner(accounts, record, is_this_host(record->text + header->host)),
        .pid = header->pid,
        .parent_pid = header->parent_pid,
        .rank = header->rank,
        .started_ns = header->started_ns,
    };
    find_state(&process, header, path);
    measure_process(&process, record);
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
