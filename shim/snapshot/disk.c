#include "disk.h"

#include "base/files.h"
#include "base/process.h"
#include "common/disk_space.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { NAME_SIZE = 80 };

/* Half of the megabyte that the manual promises, as other processes may be writing meanwhile. */
enum { MOST_BYTES = 512 * 1024, BLOCK = 4096 };

static char directory[PATH_MAX - NAME_SIZE];

bool disk_prepare(void)
{
    return snapshot_directory(&settings, directory, sizeof directory);
}

/* A `writer` makes it the name of that process's draft. */
static void name_file(char path[PATH_MAX], uint64_t fingerprint, uint64_t writer)
{
    snprintf(path, PATH_MAX, "%s/" SNAPSHOT_PREFIX "%u-%016" PRIx64 "%s%.0" PRIx64 SNAPSHOT_SUFFIX,
             directory, geteuid(), fingerprint, writer ? "-" : "", writer);
}

static char path[PATH_MAX], draft[PATH_MAX]; /* threads' stacks may be small */

bool disk_read(uint64_t fingerprint, union snapshot *into)
{
    name_file(path, fingerprint, 0);
    return !snapshot_read(path, into);
}

void disk_remove(uint64_t fingerprint)
{
    name_file(path, fingerprint, 0);
    unlink(path);
}

struct usage {
    int64_t bytes, oldest_ns;
    char oldest[NAME_SIZE];
};

static void add_usage(int in, const char *name, void *argument)
{
    struct usage *usage = argument;
    if (!snapshot_is_name(name) || strlen(name) >= NAME_SIZE)
        return;
    struct stat file = status_at(in, name, AT_SYMLINK_NOFOLLOW);
    if (!S_ISREG(file.st_mode) || file.st_uid != geteuid())
        return;
    usage->bytes += (file.st_size / BLOCK + 1) * BLOCK;
    int64_t written_ns = file.st_mtim.tv_sec % INT32_MAX * 1000000000 + file.st_mtim.tv_nsec;
    if (written_ns < usage->oldest_ns) {
        usage->oldest_ns = written_ns;
        memcpy(usage->oldest, name, strlen(name) + 1);
    }
}

/* The drafts of killed processes go in their turn. */
static void prune(void)
{
    for (;;) {
        struct usage usage = {.oldest_ns = FOREVER};
        directory_each(AT_FDCWD, directory, add_usage, &usage);
        snprintf(path, sizeof path, "%s/%s", directory, usage.oldest);
        if (usage.bytes <= MOST_BYTES || (unlink(path) != 0 && errno != ENOENT))
            return;
    }
}

/* Another user could have made the default directory, or a link in its place. */
static bool make_directory(void)
{
    if (settings.snapshot_directory.start)
        make_parents(directory);
    mkdir(directory, 0700);
    struct stat status = status_at(AT_FDCWD, directory, AT_SYMLINK_NOFOLLOW);
    return settings.snapshot_directory.start ||
           (S_ISDIR(status.st_mode) && status.st_uid == geteuid());
}

static bool write_draft(const union snapshot *snapshot)
{
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    struct statfs disk = {0};
    fstatfs(file, &disk);
    size_t size = snapshot->header.size;
    bool is_written =
        record_check_space(&disk, 0, size) == 0 && write(file, snapshot, size) == (long)size;
    return close(file) == 0 && is_written;
}

void disk_write(const union snapshot *snapshot)
{
    static size_t pruned_at; /* how many blocks the file had then */
    if (!pruned_at && !make_directory())
        return;
    if (snapshot->header.size / BLOCK + 1 > pruned_at)
        prune();
    pruned_at = snapshot->header.size / BLOCK + 1;
    name_file(draft, snapshot->header.fingerprint, mix(now_ns(), getpid()) | 1);
    name_file(path, snapshot->header.fingerprint, 0);
    if (!write_draft(snapshot) || rename(draft, path) != 0)
        unlink(draft);
}
