#include "run_channel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static int run_length(const char *expected)
{
    return (int)strcspn(expected, " ");
}

struct sockaddr_un run_socket_address(const char *expected)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%.*s", run_length(expected),
             expected);
    return address;
}

void run_pipe_path(char *path, size_t size, const char *expected)
{
    snprintf(path, size, "%s/.%.*s", strchr(expected, '/') ?: "", run_length(expected), expected);
}

/* System calls are made directly, because libc's wrappers are cancellation points. A listener's
 * queue may well be full of such lines. */
static bool send_line(int sender, const char *line, const struct sockaddr_un *to)
{
    return syscall(SYS_sendto, sender, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT, to,
                   to ? sizeof *to : 0) > 0 ||
           errno == EAGAIN;
}

static bool tell_by_socket(const char *expected, const char *line)
{
    struct sockaddr_un address = run_socket_address(expected), peer = {0};
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_told = sender >= 0 && send_line(sender, line, &address);
    syscall(SYS_close, sender);
    return is_told ||
           (getpeername(RUN_DESCRIPTOR, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
            memcmp(&peer, &address, sizeof peer) == 0 && send_line(RUN_DESCRIPTOR, line, NULL));
}

/* Opened for reading too, so that there is no SIGPIPE if the command has just gone. */
static bool tell_by_pipe(const char *expected, const char *line)
{
    static char path[PATH_MAX]; /* threads' stacks may be small; all write the same */
    run_pipe_path(path, sizeof path, expected);
    long pipe = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (pipe < 0)
        return false;
    syscall(SYS_write, pipe, line, strlen(line));
    syscall(SYS_close, pipe);
    return true;
}

bool run_tell(const char *expected, const char *what)
{
    if (!expected || !*expected)
        return false;
    int saved_errno = errno;
    char line[256];
    snprintf(line, sizeof line, "%.40s, pid %d, %.180s\n", program_invocation_short_name, getpid(),
             what);
    bool listens = tell_by_socket(expected, line) || tell_by_pipe(expected, line);
    errno = saved_errno;
    return listens;
}
