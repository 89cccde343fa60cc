#include "common/run_socket.h"

#include "record.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

char record_run[RUN_NAME_SIZE];

void record_note_run(void)
{
    const char *name = secure_getenv("PROPCACHE_RUN");
    snprintf(record_run, sizeof record_run, "%s", name ? name : "");
}

void record_tell_of_failure(void)
{
    int saved_errno = errno;
    int sender = *record_run ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (sender >= 0) { /* directly, as libc's wrappers are cancellation points */
        struct sockaddr_un address = run_socket_address(record_run);
        syscall(SYS_sendto, sender, "", 1, MSG_NOSIGNAL, &address, sizeof address);
        syscall(SYS_close, sender);
    }
    errno = saved_errno;
}
