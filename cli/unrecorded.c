#include "unrecorded.h"

#include "common/run_socket.h"

int listen_for_unrecorded(const char *run)
{
    struct sockaddr_un address = run_socket_address(run);
    int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return bind(listener, (struct sockaddr *)&address, sizeof address) == 0 ? listener : -1;
}

bool heard_of_unrecorded(int listener)
{
    char byte;
    return recv(listener, &byte, 1, 0) >= 0;
}
