#include "file.h"

#include "base/lock.h"
#include "base/say.h"
#include "common/record_reserve.h"
#include "header.h"
#include "sites.h"
#include "stats.h"
#include "tally.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

bool record_is_file;
struct record *_Atomic record;

static char directory[PATH_MAX]; /* empty if no file is to be made */
static int64_t started_ns;

void record_prepare(void)
{
    started_ns = clock_ns(CLOCK_REALTIME);
    if (!settings.record)
        return;
    /* A path that is cut short here is too long for a file's name to follow, and so is refused. */
    size_t length = 0;
    if (settings.record[0] != '/' && getcwd(directory, sizeof directory - 1)) {
        length = strlen(directory);
        directory[length++] = '/';
    }
    snprintf(directory + length, sizeof directory - length, "%.*s", (int)settings.record_length,
             settings.record);
}

void record_abandon(void)
{
    if (!record_wanted)
        return;
    record = NULL; /* still mapped: this thread may have forked from inside a real call */
    started_ns = clock_ns(CLOCK_REALTIME);
    tallies_abandon();
    sites_abandon();
}

/* "DIR/." must exist. The command's temporary one must not come back after it is removed. */
static void make_directories(char *path)
{
    if (strcmp(strrchr(directory, '/') ?: "", "/.") == 0)
        return;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

static void *map_file(const char *host)
{
    static char path[PATH_MAX + 128]; /* the lock guards it, and threads' stacks may be small */
    int length =
        snprintf(path, sizeof path, "%s/%s-%d-XXXXXX" RECORD_SUFFIX, directory, host, getpid());
    int error = ENAMETOOLONG, file = -1;
    void *mapping = MAP_FAILED;
    if (length < PATH_MAX) {
        make_directories(path);
        file = mkostemps(path, strlen(RECORD_SUFFIX), O_CLOEXEC);
        error = file < 0 ? errno : record_reserve(file);
    }
    if (!error) {
        mapping = mmap(NULL, sizeof(struct record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        error = mapping == MAP_FAILED ? errno : 0;
    }
    if (file >= 0)
        close(file);
    if (error) {
        if (file >= 0)
            unlink(path);
        say("cannot keep a record in %.300s: %s", directory, strerror(error));
        record_tell_of_failure();
        directory[0] = '\0'; /* once is enough, for forked children too */
    }
    return mapping;
}

record_text record_intern_in(struct record *into, const char *text)
{
    size_t size = strlen(text) + 1, used = into->header.text;
    const char *known = memmem(into->text, used, text, size);
    if (known)
        return known - into->text;
    if (size > RECORD_TEXT - used)
        return 0;
    memcpy(into->text + used, text, size);
    __atomic_store_n(&into->header.text, used + size, __ATOMIC_RELEASE); /* as in record_publish */
    return used;
}

bool record_open(void)
{
    if (record)
        return true;
    struct utsname system = {0};
    uname(&system);
    void *mapping = directory[0] ? map_file(system.nodename) : MAP_FAILED;
    record_is_file = mapping != MAP_FAILED;
    if (!record_is_file)
        mapping = mmap(NULL, sizeof(struct record), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    header_fill(mapping, system.nodename, started_ns);
    record = mapping;
    return true;
}

void record_touch(void)
{
    __atomic_store_n(&record->header.seen_ns, clock_ns(CLOCK_REALTIME), __ATOMIC_RELAXED);
}

void record_finish(void)
{
    if (!record_wanted || !record || record->header.pid != getpid())
        return;
    record_touch();
    record->header.exited = 1;
    if (settings.stats == STATS_ON && lock_take()) {
        stats_print(record);
        lock_release();
    }
}
