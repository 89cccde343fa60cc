#include "output/table.h"

#include "base/text.h"
#include "output/grid.h"

#include <string.h>

enum { MAX_QUERIES = 10, MAX_SITES = 5, MAX_PROCESSES = 8, MAX_DIFFERENCES = 10, MAX_NAME = 44 };

/* A site's calls of all queries. */
struct caller {
    struct origin origin;
    struct cost cost;
    const char *asks; /* its costliest query */
    double asks_ns;
    bool asks_more;
};

static const char *optional(int number)
{
    return number == RECORD_NONE ? "" : format("%d", number);
}

static const char *unless_zero(uint64_t number)
{
    return number ? grouped(number) : "";
}

static const char *shortened(const char *text)
{
    if (!text || strlen(text) <= MAX_NAME)
        return text;
    int length = MAX_NAME - 3;
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    return format("%.*s...", length, text);
}

static const char *tail_of(const char *path)
{
    size_t length = strlen(path);
    const char *slash = length > MAX_NAME ? strchr(path + length - MAX_NAME, '/') : NULL;
    return slash ? format("...%s", slash) : path;
}

static void write_title(const struct output *output, const struct profile *profile)
{
    size_t processes = map_size(&profile->process_map), running = 0;
    for (struct process **process = profile->processes; *process; process++)
        running += strcmp((*process)->state, "running") == 0;
    write_line(output, PLAIN, "");
    write_text(
        output, BOLD,
        format("propcache %s", profile->mode == MODE_CACHE ? "run" : mode_name(profile->mode)));
    write_line(output, PLAIN,
               format(": %s in %s%s took %s of %s", counted(profile->count, "call"),
                      counted(processes, "process"),
                      running ? format(" (%zu still running)", running) : "",
                      duration(profile->ns[SPENT]), duration(profile->wall_ns)));
    write_line(output, PLAIN, "");
}

/* Such as the hundred attributes that a runtime reads as it starts. */
static bool is_minor(const struct profile *profile, struct cost cost, size_t processes)
{
    return cost.count <= 3 * processes && cost.time_ns < 0.01 * profile->thread_ns;
}

/* A function that is only timed can still gain, from the queries that it makes of the driver. */
static const char *hits_of(const struct query *query, bool cached)
{
    if (query->cacheable)
        return grouped(cached ? query->hits : query->repeats);
    return query->saved_ns > 0 ? "in driver" : "-";
}

static void write_queries(const struct output *output, const struct profile *profile)
{
    bool cached = profile->mode == MODE_CACHE,
         crowded = map_size(&profile->query_map) > MAX_QUERIES;
    struct grid grid = {.alignment = "llrrrrrrb"};
    GRID_ROW(&grid, "function", "attribute", "device", "calls", cached ? "hits" : "would hit",
             "errors", "time", "of wall");
    struct cost rest = {0};
    size_t shown = 0, hidden = 0;
    for (struct query **at = profile->queries; *at; at++) {
        const struct query *query = *at;
        if (query->nested)
            continue;
        if (shown == MAX_QUERIES || (crowded && is_minor(profile, query->cost, query->processes))) {
            hidden++;
            rest =
                (struct cost){rest.count + query->cost.count, rest.time_ns + query->cost.time_ns};
            continue;
        }
        shown++;
        double share = share_of_wall(profile, query->cost.time_ns);
        GRID_ROW(&grid, query->function, query->attribute, optional(query->device),
                 grouped(query->cost.count), hits_of(query, cached), unless_zero(query->errors),
                 duration(query->cost.time_ns), percent(share), bar(share));
    }
    if (hidden)
        GRID_ROW(&grid, format("(%s more)", grouped(hidden)), "", "", grouped(rest.count), "", "",
                 duration(rest.time_ns), percent(share_of_wall(profile, rest.time_ns)));
    write_grid(output, &grid);
}

static double costliest_caller(const void *caller)
{
    return -((const struct caller *)caller)->cost.time_ns;
}

static void write_sites(const struct output *output, const struct profile *profile)
{
    struct map callers = {0};
    for (struct query **query = profile->queries; *query; query++)
        for (struct site **at = (*query)->sites; *at; at++) {
            const struct site *site = *at;
            struct caller *caller =
                map_at(&callers, &site->origin.place, sizeof(struct place), sizeof *caller);
            caller->origin = site->origin;
            caller->cost.count += site->cost.count;
            caller->cost.time_ns += site->cost.time_ns;
            const char *asks = site->origin.entry ? site->origin.entry : (*query)->function;
            caller->asks_more |= caller->asks && strcmp(caller->asks, asks) != 0;
            if (site->cost.time_ns >= caller->asks_ns) {
                caller->asks = asks;
                caller->asks_ns = site->cost.time_ns;
            }
        }
    struct grid grid = {.alignment = "lllrr"};
    GRID_ROW(&grid, "top call sites", "", "asks", "queries", "time");
    struct caller **top = map_values(&callers, costliest_caller);
    for (size_t i = 0; i < MAX_SITES && top[i]; i++) {
        const struct place *place = &top[i]->origin.place;
        GRID_ROW(&grid, place->function ? shortened(place->function) : "?",
                 tail_of(describe_location(place)),
                 format("%s%s", top[i]->asks, top[i]->asks_more ? " and more" : ""),
                 grouped(top[i]->cost.count), duration(top[i]->cost.time_ns));
    }
    write_grid(output, &grid);
}

static void write_processes(const struct output *output, const struct profile *profile)
{
    size_t count = map_size(&profile->process_map);
    if (count < 2)
        return;
    struct grid grid = {.alignment = "lrlrrrll"};
    GRID_ROW(&grid, "process", "rank", "host", "calls", "time",
             profile->mode == MODE_CACHE ? "saved" : "would save", "state", "command");
    for (size_t i = 0; i < count && i < MAX_PROCESSES; i++) {
        const struct process *process = profile->processes[i];
        GRID_ROW(
            &grid, optional(process->pid), optional(process->rank), process->host,
            grouped(process->count), duration(process->ns[SPENT]), duration(process->ns[SAVED]),
            strcmp(process->state, "exited") ? process->state : "", shortened(process->command));
    }
    if (count > MAX_PROCESSES)
        GRID_ROW(&grid, format("(%s more)", grouped(count - MAX_PROCESSES)));
    write_grid(output, &grid);
}

static void write_differences(const struct output *output, const struct profile *profile, bool live)
{
    size_t count = 0;
    for (struct difference **at = profile->differences; *at; at++) {
        const struct difference *difference = *at;
        const struct query *query = difference->query;
        if (difference->live != live || ++count > MAX_DIFFERENCES)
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
    if (count > MAX_DIFFERENCES)
        write_line(output, PLAIN, format("  (%s more)", grouped(count - MAX_DIFFERENCES)));
    if (count)
        write_line(output, PLAIN, "");
}

void write_table(const struct output *output, const struct profile *profile,
                 const struct verdict *verdict)
{
    if (profile->queries[0]) {
        write_title(output, profile);
        write_queries(output, profile);
        write_sites(output, profile);
        write_processes(output, profile);
        write_differences(output, profile, true);
        write_differences(output, profile, false);
    }
    if (profile->queries[0] && !profile->lags)
        write_line(output, DIM,
                   profile->sampled
                       ? "Counts are exact; sites, and the times of cheap calls, are sampled."
                       : "Counts and times are exact; sites are sampled.");
    if (profile->thread_ns > 1.1 * profile->ns[SPENT])
        write_line(output, DIM,
                   "Times add up over threads; shares and savings count overlaps once.");
    for (const char *const *note = verdict->notes; *note; note++)
        write_line(output, YELLOW, *note);
    write_line(output, verdict->failed ? RED : BOLD, verdict->sentence);
}
