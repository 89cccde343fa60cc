#include "listener.h"

#include "common/run_channel.h"
#include "removals.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int messages = -1;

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

    watch_removals(directory);
}

void finish_listening(struct profile *profile, struct map *earlier)
{
    char line[256] = "";
    if (read(messages, line, sizeof line - 1) > 0)
        profile_add_gap(profile, format("%.*s", (int)strcspn(line, "\n"), line));
    profile_add_gap(profile, find_removal(earlier, profile->check));
}
