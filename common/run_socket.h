/* Where a process that cannot make its record says so to the command that started it. An abstract
 * socket needs no disk, no permission and no inherited descriptor. */
#pragma once

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

static inline struct sockaddr_un run_socket_address(const char *run)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "propcache-%.64s", run);
    return address;
}
