#include "listener.h"

#include "common/run_channel.h"
#include "profile/runs.h"
#include "profile/search.h"

#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <unistd.h>

static int messages = -1, removals = -1;

void start_listening(const char *run, enum mode mode, const char *directory, bool is_check)
{
    const char *expected = format("%s %s %s", run, mode_name(mode), directory);
    setenv(RUN_EXPECTED, expected, true);
    struct sockaddr_un address = run_socket_address(expected);
    messages = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(messages, (struct sockaddr *)&address, sizeof address) == 0 && is_check)
        run_open_descriptor(expected);
    if (is_check)
        setenv(RUN_IS_CHECK, "1", true);

    removals = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (inotify_add_watch(removals, directory, IN_DELETE | IN_MOVED_FROM | IN_MOVE_SELF) < 0)
        removals = -1;
}

/* An event without a name says that the directory is gone, or that events were dropped. */
static const char *find_removal(struct map *earlier)
{
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(removals, events, sizeof events)) > 0;)
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            if (!event->len)
                return "the records' directory was moved, removed or emptied";
            if (is_record_name(event->name, true) && !was_listed(earlier, event->name))
                return format("the record %s was removed", event->name);
            at += sizeof *event + event->len;
        }
    return NULL;
}

void finish_listening(struct profile *profile, struct map *earlier)
{
    char line[256] = "";
    if (read(messages, line, sizeof line - 1) > 0)
        profile_add_gap(profile, format("%.*s", (int)strcspn(line, "\n"), line));
    profile_add_gap(profile, find_removal(earlier));
    if (removals < 0 && profile->check)
        profile_add_gap(profile, "no inotify watch was to be had for the records' directory");
}
