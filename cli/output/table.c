#include "output/table.h"

#include "base/text.h"
#include "base/width.h"
#include "output/callers.h"
#include "output/grid.h"

#include <string.h>

enum { USUAL_CALLS = 10, USUAL_PROCESSES = 8, USUAL_DIFFERENCES = 10, MAX_COMMAND = 44 };

static size_t rows_of(const struct output *output, size_t usual)
{
    return output->top ? (size_t)output->top : usual;
}

static const char *optional(int number)
{
    return number == RECORD_NONE ? "" : format("%d", number);
}

static const char *unless_zero(uint64_t number)
{
    return number ? grouped(number) : "";
}

static void write_title(const struct output *output, const struct profile *profile,
                        const struct calls *calls)
{
    size_t processes = map_size(&profile->process_map), running = 0;
    for (struct process **process = profile->processes; *process; process++)
        running += strcmp((*process)->state, "running") == 0;
    write_line(output, PLAIN, "");
    write_titled_line(
        output,
        format("propcache %s", profile->mode == MODE_CACHE ? "run" : mode_name(profile->mode)),
        PLAIN,
        format(": %s in %s%s took %s of %s", counted(calls->count, "call"),
               counted(processes, "process"),
               running ? format(" (%zu still running)", running) : "", duration(profile->ns[SPENT]),
               duration(profile->wall_ns)));
    write_line(output, PLAIN, "");
}

/* Such as the hundred attributes that a runtime reads as it starts. */
static bool is_minor(const struct profile *profile, struct cost cost, size_t processes)
{
    return cost.count <= 3 * processes && cost.time_ns < 0.01 * profile->thread_ns;
}

/* Exact, unless a static runtime and the program both make the query. */
static uint64_t part_of(const struct call *call, uint64_t count)
{
    return call->part == 1 ? count : (uint64_t)whole(call->part * (double)count);
}

/* A function that is only timed can still gain, from the queries that it makes of the driver. */
static const char *hits_of(const struct call *call, bool cached)
{
    const struct query *query = call->query;
    if (query->cacheable && !call->makes_several)
        return grouped(part_of(call, cached ? query->hits : query->repeats));
    return query->saved_ns > 0 ? "in driver" : "-";
}

static const char *name_of(const struct call *call)
{
    const char *detail = call->cost.count ? call->attribute : "(start-up)";
    return format("%s%s%s", call->function, *detail ? " " : "", detail);
}

/* Returns whether it shows a call that was inferred. */
static bool write_calls(const struct output *output, const struct profile *profile,
                        const struct calls *calls)
{
    size_t limit = rows_of(output, USUAL_CALLS), shown = 0, hidden = 0;
    bool cached = profile->mode == MODE_CACHE,
         crowded = !output->top && map_size(&calls->map) > limit;
    bool inferred = false, several_devices = false;
    int device = RECORD_NONE;
    struct grid grid = {.alignment = "nrrrrrrb", .spares = "4316"};
    GRID_ROW(&grid, "query", "device", "calls", cached ? "hits" : "would hit", "errors", "time",
             "of wall");
    struct cost rest = {0};
    for (struct call **at = calls->all; *at; at++) {
        const struct call *call = *at;
        const struct query *query = call->query;
        if (shown == limit || (crowded && is_minor(profile, call->cost, query->processes))) {
            hidden++;
            rest = (struct cost){rest.count + call->cost.count, rest.time_ns + call->cost.time_ns};
            continue;
        }
        shown++;
        inferred |= call->inferred;
        device = device == RECORD_NONE ? query->device : device;
        several_devices |= query->device != RECORD_NONE && query->device != device;
        double share = share_of_wall(profile, call->cost.time_ns);
        GRID_ROW(&grid, name_of(call), optional(query->device), unless_zero(call->cost.count),
                 hits_of(call, cached), unless_zero(part_of(call, query->errors)),
                 duration(call->cost.time_ns), percent(share), bar(share));
    }
    if (hidden)
        GRID_ROW(&grid, format("(%s more)", grouped(hidden)), "", grouped(rest.count), "", "",
                 duration(rest.time_ns), percent(share_of_wall(profile, rest.time_ns)));
    grid.ornaments = several_devices ? "7" : "71";
    write_grid(output, &grid);
    return inferred;
}

/* A process has its count as it was intercepted, which for a static runtime is not of calls. */
static void write_processes(const struct output *output, const struct profile *profile,
                            const struct calls *calls)
{
    size_t count = map_size(&profile->process_map), limit = rows_of(output, USUAL_PROCESSES);
    if (count < 2)
        return;
    bool several_hosts = false;
    for (size_t i = 0; i < count; i++)
        several_hosts |= profile->processes[i]->host != profile->processes[0]->host;
    struct grid grid = {
        .alignment = "lrcrrrlc", .ornaments = several_hosts ? "" : "2", .spares = "3572"};
    GRID_ROW(&grid, "process", "rank", "host", calls->count == profile->count ? "calls" : "queries",
             "time", profile->mode == MODE_CACHE ? "saved" : "would save", "state", "command");
    for (size_t i = 0; i < count && i < limit; i++) {
        const struct process *process = profile->processes[i];
        GRID_ROW(&grid, optional(process->pid), optional(process->rank), process->host,
                 grouped(process->count), duration(process->ns[SPENT]),
                 duration(process->ns[SAVED]),
                 strcmp(process->state, "exited") ? process->state : "",
                 shorten_command(process->command, MAX_COMMAND));
    }
    if (count > limit)
        GRID_ROW(&grid, format("(%s more)", grouped(count - limit)));
    write_grid(output, &grid);
}

static void write_differences(const struct output *output, const struct profile *profile, bool live)
{
    size_t count = 0, limit = rows_of(output, USUAL_DIFFERENCES);
    for (struct difference **at = profile->differences; *at; at++) {
        const struct difference *difference = *at;
        const struct query *query = difference->query;
        if (difference->live != live || ++count > limit)
            continue;
        if (count == 1)
            write_line(output, live ? YELLOW : RED,
                       live ? "Live values that changed within the maximum age:"
                            : "Fixed values that changed:");
        write_line(output, PLAIN,
                   format("  %s%s%s, %s, first in %s", query_name(query, " "),
                          query->device == RECORD_NONE ? "" : " on device ",
                          optional(query->device),
                          counted(live ? query->changes : query->mismatches, "time"),
                          describe_place(&difference->place)));
        write_line(output, PLAIN, format("    cached  %s", difference->cached));
        write_line(output, PLAIN, format("    real    %s", difference->real));
    }
    if (count > limit)
        write_line(output, PLAIN, format("  (%s more)", grouped(count - limit)));
    if (count)
        write_line(output, PLAIN, "");
}

void write_table(const struct output *output, const struct profile *profile,
                 const struct verdict *verdict)
{
    bool inferred = false;
    if (verdict->failure) {
        write_line(output, PLAIN, "");
        write_line(output, RED, verdict->failure);
    }
    if (profile->queries[0]) {
        struct calls calls = infer_calls(profile);
        write_title(output, profile, &calls);
        inferred = write_calls(output, profile, &calls);
        write_callers(output, profile, &calls);
        write_processes(output, profile, &calls);
        write_differences(output, profile, true);
        write_differences(output, profile, false);
    }
    if (profile->queries[0] && !profile->lags)
        write_line(output, DIM,
                   profile->sampled
                       ? "Counts are exact; sites, and the times of cheap calls, are sampled."
                       : "Counts and times are exact; sites are sampled.");
    if (inferred)
        write_line(output, DIM,
                   "A static runtime's calls are inferred from its queries of the driver.");
    if (profile->thread_ns > 1.1 * profile->ns[SPENT])
        write_line(output, DIM,
                   "Times add up over threads; shares and savings count overlaps once.");
    for (const char *const *note = verdict->notes; *note; note++)
        write_line(output, YELLOW, *note);
    write_line(output, verdict->failed ? RED : BOLD, verdict->sentence);
}
