#include "listener.h"

#include "common/run_channel.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int listeners[2] = {-1, -1};
static char pipe_path[PATH_MAX];

static void remove_pipe(void)
{
    unlink(pipe_path);
}

static void hand_down_descriptor(const struct sockaddr_un *address)
{
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (connect(sender, (const struct sockaddr *)address, sizeof *address) == 0)
        fcntl(sender, F_DUPFD, RUN_DESCRIPTOR);
    close(sender);
}

/* Each way may be refused, as by a file system that has no pipes, and then the others must do. */
void start_listening(const char *run, enum mode mode, const char *directory, bool is_check)
{
    const char *expected = format("%s %s %s", run, mode_name(mode), directory);
    setenv(RUN_EXPECTED, expected, true);
    struct sockaddr_un address = run_socket_address(expected);
    listeners[0] = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(listeners[0], (struct sockaddr *)&address, sizeof address) == 0 && is_check)
        hand_down_descriptor(&address);
    run_pipe_path(pipe_path, sizeof pipe_path, expected);
    if (is_check && mkfifo(pipe_path, 0600) == 0 && atexit(remove_pipe) == 0)
        listeners[1] = open(pipe_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

void finish_listening(struct profile *profile)
{
    for (size_t i = 0; i < COUNT(listeners); i++) {
        char line[256] = "";
        if (read(listeners[i], line, sizeof line - 1) > 0)
            profile_add_gap(profile, format("%.*s", (int)strcspn(line, "\n"), line));
    }
    remove_pipe();
}
