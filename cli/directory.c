#include "directory.h"

#include "base/memory.h"
#include "base/text.h"
#include "common/disk_space.h"

#include <ctype.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *temporary;

static bool make_directories(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(format("%.*s", (int)(slash - path), path), 0777);
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

/* Tries what every process will do, so that a thousand ranks do not each warn. */
static bool has_space(const char *directory)
{
    char *path = format("%s/.trial-XXXXXX", directory);
    int file = mkstemp(path);
    if (file < 0)
        return false;
    static const char record[RECORD_FIRST_SIZE];
    struct statfs disk = {0};
    fstatfs(file, &disk);
    int error = record_check_space(&disk, 0, sizeof record);
    errno = EDQUOT; /* what a short write means on a disk that has space */
    if (!error && write(file, record, sizeof record) != sizeof record)
        error = errno;
    if (close(file) != 0 && !error)
        error = errno;
    unlink(path);
    errno = error;
    return error == 0;
}

static const char *usable(const char *directory)
{
    char absolute[PATH_MAX];
    if (!directory || !has_space(directory) || !realpath(directory, absolute))
        return NULL;
    /* The library takes the spaces off the ends of its settings. */
    return format("%s%s", absolute, isspace((unsigned char)strchr(absolute, 0)[-1]) ? "/" : "");
}

static void clean_up(void)
{
    remove_temporary_directory();
}

static bool suits_mapped_records(const char *directory)
{
    struct statfs disk;
    return statfs(directory, &disk) == 0 && record_can_be_mapped(&disk) && has_space(directory);
}

static bool has_plenty_of_space(const char *directory)
{
    struct statfs disk;
    return statfs(directory, &disk) == 0 && record_has_plenty_of_space(&disk);
}

/* A mapped record has every call, even of a process that ends with _exit or is killed. But a
 * container's /dev/shm is small, and the program may need all of it. */
static const char *temporary_parent(void)
{
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen)
        return chosen;
    bool shm_is_better = !suits_mapped_records("/tmp") && suits_mapped_records("/dev/shm") &&
                         (has_plenty_of_space("/dev/shm") || !has_space("/tmp"));
    return shm_is_better ? "/dev/shm" : "/tmp";
}

const char *choose_record_directory(const char *wanted, bool needed)
{
    const char *directory = wanted && make_directories(wanted) ? usable(wanted) : NULL;
    if (directory)
        return directory;
    int error = errno;

    const char *parent = needed ? temporary_parent() : NULL;
    if (needed) {
        temporary = mkdtemp(format("%s/propcache-XXXXXX", parent));
        atexit(clean_up);
        directory = usable(temporary);
        directory =
            directory ? format("%s/.", directory) : NULL; /* the library will not remake it */
    }
    error = wanted ? error : errno;
    if (wanted || !directory)
        warning("cannot record in %s: %s; %s", wanted ? wanted : parent, record_strerror(error),
                directory ? "this run's records will not be kept" : "the program runs unrecorded");
    return directory;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

bool remove_temporary_directory(void)
{
    bool existed = temporary;
    if (temporary)
        nftw(temporary, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    temporary = NULL;
    return existed;
}
