/* Makes room for a record. The command tries this before the program's processes do. */
#pragma once

#include "record_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

/* Returns 0 or an errno. All space is taken now: a full disk under a mapping is a SIGBUS later. */
static inline int record_reserve(int file)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(struct record))
        return EFBIG; /* trying would be a SIGXFSZ */
    int error;
    while ((error = posix_fallocate(file, 0, sizeof(struct record))) == EINTR)
        ;
    return error;
}
