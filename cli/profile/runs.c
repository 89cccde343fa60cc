#include "profile/runs.h"

#include "base/text.h"
#include "profile/search.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LISTED_RUNS = 10 };
static const int64_t LAUNCH_NS = 60 * 1000000000LL;

struct run {
    int number;
    bool may_be_several; /* it has no id, and there was a time when none of its processes ran */
    const struct listed *first;
    size_t processes;
    int64_t seen_ns;
};

static bool *is_listed(struct map *names, const char *name)
{
    return map_at(names, name, strlen(name), sizeof(bool));
}

bool was_listed(struct map *names, const char *name)
{
    return *is_listed(names, name);
}

struct map list_record_names(const char *directory)
{
    struct map names = {0};
    DIR *list = opendir(directory);
    for (const struct dirent *file; list && (file = readdir(list));)
        *is_listed(&names, file->d_name) = true;
    if (list)
        closedir(list);
    return names;
}

static void add_file(struct profile *profile, const char *path)
{
    const struct record *record = read_record(path, WHOLE_RECORD);
    if (record)
        profile_add(profile, record, path);
    else
        profile_add_gap(profile, unread_record(path));
}

static int is_record(const struct dirent *file)
{
    return is_record_name(file->d_name, file->d_type == DT_REG);
}

struct started {
    const char *path;
    int64_t ns;
};

static double by_start(const void *started)
{
    return (double)((const struct started *)started)->ns;
}

size_t add_run_by_id(struct profile *profile, const char *directory, const char *id,
                     struct map *earlier)
{
    struct map own = {0};
    struct dirent **names = NULL;
    size_t others = 0;
    int files = scandir(directory, &names, is_record, alphasort);
    if (files < 0)
        profile_add_gap(profile, format("cannot read %s: %s", directory, strerror(errno)));
    for (int i = 0; i < files; i++) {
        const char *path = format("%s/%s", directory, names[i]->d_name);
        const struct record *record = read_record(path, HEADER_AND_TEXT);
        if (record && strcmp(record->text + record->header.run, id) == 0)
            *(struct started *)map_at(&own, &i, sizeof i, sizeof(struct started)) =
                (struct started){path, record->header.started_ns};
        else if (record)
            others++;
        else if (!was_listed(earlier, basename(path)))
            profile_add_gap(profile, unread_record(path));
        free(names[i]);
    }
    free(names);
    for (struct started **at = map_values(&own, by_start); *at; at++)
        add_file(profile, (*at)->path);
    finish_reading();
    return others;
}

static struct run **slot(struct map *map, const char *name)
{
    return map_at(map, &name, sizeof name, sizeof(struct run *));
}

static bool *has_rank(struct map *ranks, const struct run *run, int rank)
{
    const int key[] = {run->number, rank};
    return map_at(ranks, key, sizeof key, sizeof(bool));
}

/* A launcher that starts one propcache for each rank gives several ids and one job. Jobs' names
 * are used again, though, so a rank that comes a second time starts a new run. Where the launcher
 * gives the job no name, its ranks are those that start the same command at about the same time. */
static bool joins_job(struct map *ranks, const struct run *run, const struct listed *entry)
{
    if (!*entry->id || !*run->first->id)
        return entry->id == run->first->id;
    bool is_alike = entry->command == run->first->command && run->first->rank != RECORD_NONE &&
                    entry->started_ns - run->first->started_ns < LAUNCH_NS;
    return (*entry->job || is_alike) && entry->rank != RECORD_NONE &&
           !*has_rank(ranks, run, entry->rank);
}

static struct run **group_into_runs(struct listed **entries, int *count)
{
    struct map runs = {0}, by_id = {0}, by_job = {0}, ranks = {0};
    for (*count = 0; *entries; entries++) {
        struct listed *entry = *entries;
        struct run *run = *entry->id ? *slot(&by_id, entry->id) : NULL;
        struct run **of_job = slot(&by_job, entry->job);
        if (!run && *of_job && joins_job(&ranks, *of_job, entry))
            run = *of_job;
        if (!run) {
            ++*count;
            run = map_at(&runs, count, sizeof *count, sizeof *run);
            *run = (struct run){.number = *count, .first = entry};
        }
        run->may_be_several |= !*entry->id && run->processes && entry->started_ns > run->seen_ns;
        run->seen_ns = entry->seen_ns > run->seen_ns ? entry->seen_ns : run->seen_ns;
        run->processes++;
        *has_rank(&ranks, run, entry->rank) = true;
        *of_job = *slot(&by_id, entry->id) = run;
        entry->run = run->number;
    }
    return map_values(&runs, NULL);
}

void number_runs(struct listed **records)
{
    int count;
    group_into_runs(records, &count);
}

static void list_runs(const char *path, struct run **runs, int count)
{
    warning("%s holds %d runs, and this report is of the latest; choose with --run N or --run all, "
            "or sum them with --by job",
            path, count);
    for (int i = count > LISTED_RUNS ? count - LISTED_RUNS : 0; i < count; i++) {
        char date[32];
        time_t started = runs[i]->first->started_ns / 1000000000;
        strftime(date, sizeof date, "%F %T", localtime(&started));
        warning("  run %d: %s, %s, %.60s", i + 1, date, counted(runs[i]->processes, "process"),
                runs[i]->first->command);
    }
}

static void add_to_scope(struct profile *profile, const char *sentence)
{
    if (sentence)
        profile->coverage =
            profile->coverage ? format("%s %s", profile->coverage, sentence) : sentence;
}

void add_run_by_number(struct profile *profile, const struct listing *listing, int number)
{
    const char *path = listing->name;
    struct listed **entries = listing->records;
    int count;
    profile->why_empty = listing->why_empty;
    struct run **runs = group_into_runs(entries, &count);
    if (number > count)
        fail("there is no run %d: %s holds %s", number, path, counted(count, "run"));
    if (number == LATEST_RUN && count > 1)
        list_runs(path, runs, count);
    if (number == LATEST_RUN || count == 1)
        number = count;

    const struct listed *first = number > 0 ? runs[number - 1]->first : entries[0];
    profile_add_gap(profile, listing_gap(listing, first ? first->started_ns : 0));
    if (count > 1)
        profile->coverage = number == ALL_RUNS
                                ? format("All %d runs in %s together. Runs that overlap count once "
                                         "here; --by job adds them up.",
                                         count, path)
                                : format("Run %d of %d in %s.", number, count, path);
    if (number > 0 && runs[number - 1]->may_be_several)
        add_to_scope(profile, "These records may be of several runs: they have no "
                              "PROPCACHE_RUN, and their processes did not all overlap.");
    add_to_scope(profile, listing->left_out);
    for (; *entries; entries++)
        if (number == ALL_RUNS || (*entries)->run == number)
            add_file(profile, (*entries)->path);
    finish_reading();
    if (count > 0 && map_size(&profile->process_map) == 0)
        fail("no record in %s could be read", path);
}
