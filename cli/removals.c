#include "removals.h"

#include "profile/runs.h"
#include "profile/search.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    const char *directory;
    struct stat identity;
    int events, watch;
    pthread_t reader;
    bool is_reading, has_overflowed;
    FILE *names; /* each ends in a NUL */
    char *text;
    size_t size;
} removals;

/* Every new record is a rename, so the kernel's queue must be emptied as the program runs. */
static void *read_events(void *unused)
{
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(removals.events, events, sizeof events)) > 0;)
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            removals.has_overflowed |= !!(event->mask & IN_Q_OVERFLOW);
            if (event->mask & IN_IGNORED)
                return unused;
            if (event->len && is_record_name(event->name, true))
                fwrite(event->name, strlen(event->name) + 1, 1, removals.names);
            at += sizeof *event + event->len;
        }
    return unused;
}

/* Signals are for the thread that passes them on. And glibc takes one for itself as the first
 * thread starts, whose disposition the program must inherit as it was. */
static bool start_reader(void)
{
    enum { GLIBC_SETXID = 33 };
    unsigned long action[4];
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    syscall(SYS_rt_sigaction, GLIBC_SETXID, NULL, action, _NSIG / 8);
    bool has_started = pthread_create(&removals.reader, NULL, read_events, NULL) == 0;
    syscall(SYS_rt_sigaction, GLIBC_SETXID, action, NULL, _NSIG / 8);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

void watch_removals(const char *directory)
{
    removals.directory = directory;
    stat(directory, &removals.identity);
    removals.events = inotify_init1(IN_CLOEXEC);
    removals.watch = inotify_add_watch(removals.events, directory, IN_DELETE | IN_MOVED_FROM);
    removals.names = open_memstream(&removals.text, &removals.size);
    removals.is_reading = removals.watch >= 0 && removals.names && start_reader();
}

const char *find_removal(struct map *earlier, bool is_check)
{
    if (!removals.is_reading)
        return is_check ? "no inotify watch was to be had for the records' directory" : NULL;
    bool was_watched = inotify_rm_watch(removals.events, removals.watch) == 0;
    pthread_join(removals.reader, NULL);
    fclose(removals.names);
    struct stat now;
    if (!was_watched || stat(removals.directory, &now) != 0 ||
        now.st_dev != removals.identity.st_dev || now.st_ino != removals.identity.st_ino)
        return "the records' directory was moved or removed";
    for (const char *name = removals.text; name < removals.text + removals.size;
         name += strlen(name) + 1)
        if (!was_listed(earlier, name))
            return format("the record %s was removed", name);
    return removals.has_overflowed ? "too many files left the records' directory" : NULL;
}
