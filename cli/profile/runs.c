#include "profile/runs.h"

#include "base/text.h"
#include "options.h"
#include "profile/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LISTED_RUNS = 10 };
static const int64_t LAUNCH_NS = 60 * 1000000000LL;

/* What a record's header says of where it belongs. */
struct entry {
    const char *path, *id, *job, *command;
    int64_t started_ns, seen_ns;
    int rank;
    int run;
};

struct run {
    int number;
    const struct entry *first;
    size_t processes;
    struct map ranks;
    int64_t seen_ns;
    bool may_be_several; /* it has no id, and there was a time when none of its processes ran */
};

static bool is_loss_mark(const struct dirent *file)
{
    return fnmatch(RECORD_LOSS_PREFIX "????????????????" RECORD_SUFFIX, file->d_name, 0) == 0 &&
           file->d_type != DT_REG;
}

static int is_record(const struct dirent *file)
{
    return fnmatch("*" RECORD_SUFFIX, file->d_name, 0) == 0 && !is_loss_mark(file);
}

static bool *is_listed(struct map *names, const char *name)
{
    return map_at(names, name, strlen(name), sizeof(bool));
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

static void add_unread(struct profile *profile, const char *path)
{
    profile_add_gap(profile, format("the record %s cannot be read", basename(path)));
}

static bool add_entry(struct map *entries, const char *path)
{
    const struct record *record = read_record(path, HEADER_AND_TEXT);
    if (!record)
        return false;
    const struct record_header *header = &record->header;
    *(struct entry *)map_at(entries, &path, sizeof path, sizeof(struct entry)) = (struct entry){
        .path = path,
        .id = intern(record->text + header->run),
        .job = intern(record->text + header->job),
        .command = intern(record->text + header->command),
        .started_ns = header->started_ns,
        .seen_ns = header->seen_ns,
        .rank = header->rank,
    };
    return true;
}

static double by_start(const void *entry)
{
    return (double)((const struct entry *)entry)->started_ns;
}

/* Returns the readable records, oldest first. `files` counts the others too, and is -1, with an
 * errno, if `path` cannot be listed. */
static struct entry **list_records(struct profile *profile, const char *path, struct map *earlier,
                                   int *files)
{
    struct map entries = {0};
    struct dirent **names = NULL;
    *files = scandir(path, &names, is_record, alphasort);
    if (*files < 0 && errno == ENOTDIR) {
        *files = 1;
        add_entry(&entries, path);
    }
    for (int i = 0; names && i < *files; i++) {
        const char *name = names[i]->d_name;
        if (!add_entry(&entries, format("%s/%s", path, name)) && !*is_listed(earlier, name))
            add_unread(profile, name);
        free(names[i]);
    }
    free(names);
    return map_values(&entries, by_start);
}

static void add_file(struct profile *profile, const char *path)
{
    const struct record *record = read_record(path, WHOLE_RECORD);
    if (record)
        profile_add(profile, record, path);
    else
        add_unread(profile, path);
}

size_t add_run_by_id(struct profile *profile, const char *directory, const char *id,
                     struct map *earlier)
{
    int files;
    size_t others = 0;
    struct entry **entries = list_records(profile, directory, earlier, &files);
    if (files < 0)
        profile_add_gap(profile, format("cannot read %s: %s", directory, strerror(errno)));
    for (struct entry **entry = entries; *entry; entry++)
        if ((*entry)->id == id)
            add_file(profile, (*entry)->path);
        else
            others++;
    return others;
}

static struct run **slot(struct map *map, const char *name)
{
    return map_at(map, &name, sizeof name, sizeof(struct run *));
}

static bool *has_rank(struct run *run, int rank)
{
    return map_at(&run->ranks, &rank, sizeof rank, sizeof(bool));
}

/* A launcher that starts one propcache for each rank gives several ids and one job. Jobs' names
 * are used again, though, so a rank that comes a second time starts a new run. Where the launcher
 * gives the job no name, its ranks are those that start the same command at about the same time. */
static bool joins_job(struct run *run, const struct entry *entry)
{
    if (!*entry->id || !*run->first->id)
        return entry->id == run->first->id;
    bool is_alike = entry->command == run->first->command && run->first->rank != RECORD_NONE &&
                    entry->started_ns - run->first->started_ns < LAUNCH_NS;
    return (*entry->job || is_alike) && entry->rank != RECORD_NONE && !*has_rank(run, entry->rank);
}

static struct run **group_into_runs(struct entry **entries, int *count)
{
    struct map runs = {0}, by_id = {0}, by_job = {0};
    for (*count = 0; *entries; entries++) {
        struct entry *entry = *entries;
        struct run *run = *entry->id ? *slot(&by_id, entry->id) : NULL;
        struct run **of_job = slot(&by_job, entry->job);
        if (!run && *of_job && joins_job(*of_job, entry))
            run = *of_job;
        if (!run) {
            ++*count;
            run = map_at(&runs, count, sizeof *count, sizeof *run);
            *run = (struct run){.number = *count, .first = entry};
        }
        run->may_be_several |= !*entry->id && run->processes && entry->started_ns > run->seen_ns;
        run->seen_ns = entry->seen_ns > run->seen_ns ? entry->seen_ns : run->seen_ns;
        run->processes++;
        *has_rank(run, entry->rank) = true;
        *of_job = *slot(&by_id, entry->id) = run;
        entry->run = run->number;
    }
    return map_values(&runs, NULL);
}

static void list_runs(const char *path, struct run **runs, int count)
{
    warning("%s holds %d runs, and this report is of the latest; choose with --run N or --run all",
            path, count);
    for (int i = count > LISTED_RUNS ? count - LISTED_RUNS : 0; i < count; i++) {
        char date[32];
        time_t started = runs[i]->first->started_ns / 1000000000;
        strftime(date, sizeof date, "%F %T", localtime(&started));
        warning("  run %d: %s, %s, %.60s", i + 1, date, counted(runs[i]->processes, "process"),
                runs[i]->first->command);
    }
}

static bool has_loss_mark(const char *path)
{
    DIR *directory = opendir(path);
    const struct dirent *file = NULL;
    while (directory && (file = readdir(directory)) && !is_loss_mark(file))
        ;
    bool found = file;
    if (directory)
        closedir(directory);
    return found;
}

void add_run_by_number(struct profile *profile, const char *path, int number)
{
    int files, count;
    struct entry **entries = list_records(profile, path, &(struct map){0}, &files);
    if (files < 0)
        fail("cannot read %s: %s", path, strerror(errno));
    if (files == 0 && has_loss_mark(path)) {
        profile_add_gap(profile, "a process could not make its record");
        profile->why_empty = "the processes that made some could not record them";
    }
    struct run **runs = group_into_runs(entries, &count);
    if (number > count)
        fail("there is no run %d: %s holds %s", number, path, counted(count, "run"));
    if (number == LATEST_RUN && count > 1)
        list_runs(path, runs, count);
    if (number == LATEST_RUN || count == 1)
        number = count;

    if (count > 1)
        profile->scope = number == ALL_RUNS ? format("All %d runs in %s together.", count, path)
                                            : format("Run %d of %d in %s.", number, count, path);
    if (number > 0 && runs[number - 1]->may_be_several)
        profile->scope = format("%s%sThese records may be of several runs: they have no "
                                "PROPCACHE_RUN, and their processes did not all overlap.",
                                count > 1 ? profile->scope : "", count > 1 ? " " : "");
    for (; *entries; entries++)
        if (number == ALL_RUNS || (*entries)->run == number)
            add_file(profile, (*entries)->path);
    if (files > 0 && map_size(&profile->process_map) == 0)
        fail("no record in %s could be read", path);
}
