#include "run.h"

#include "base/say.h"
#include "common/record_room.h"
#include "common/run_socket.h"
#include "file.h"
#include "record.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

char record_run[RUN_NAME_SIZE];

const char *run_variable(const char *names)
{
    for (; *names; names += strlen(names) + 1) {
        const char *value = secure_getenv(names);
        if (value && *value)
            return value;
    }
    return "";
}

void record_note_run(void)
{
    snprintf(record_run, sizeof record_run, "%s", run_variable("PROPCACHE_RUN\0"));
}

void run_launcher_job(char name[JOB_NAME_SIZE])
{
    snprintf(name, JOB_NAME_SIZE, "%s", run_variable("TORCHELASTIC_RUN_ID\0PMIX_NAMESPACE\0"));
    if (!*name && *run_variable("SLURM_JOB_ID\0"))
        snprintf(name, JOB_NAME_SIZE, "%s.%s", run_variable("SLURM_JOB_ID\0"),
                 run_variable("SLURM_STEP_ID\0"));
}

const char *run_batch_job(void)
{
    return run_variable("SLURM_JOB_ID\0PBS_JOBID\0LSB_JOBID\0FLUX_JOB_ID\0");
}

/* Returns whether a command listens. Its queue may well be full of such messages. */
static bool tell_command(void)
{
    int sender = *record_run ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (sender < 0)
        return false;
    struct sockaddr_un address = run_socket_address(record_run);
    /* Directly, as libc's wrappers are cancellation points. */
    bool listens = syscall(SYS_sendto, sender, "", 1, MSG_NOSIGNAL, &address, sizeof address) > 0 ||
                   errno == EAGAIN;
    syscall(SYS_close, sender);
    return listens;
}

void record_tell_of_failure(void)
{
    int saved_errno = errno;
    tell_command();
    errno = saved_errno;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = mix(hash, (unsigned char)*text);
    return mix(hash, 0);
}

/* A run that has no name is a job, or else what a shell started with one command line. */
const char *run_loss_mark(void)
{
    static char name[32];
    if (*name)
        return name;
    uint64_t hash = mix_text(1, record_run);
    if (!*record_run)
        hash = *run_batch_job() ? mix_text(hash, run_batch_job()) : mix(hash, getpgrp());
    snprintf(name, sizeof name, RECORD_LOSS_PREFIX "%016" PRIx64, hash);
    return name;
}

void run_warn_of_loss(int error)
{
    static bool is_known; /* to forked children too */
    if (is_known)
        return;
    is_known = true;
    static char mark[PATH_MAX + 32]; /* threads' stacks may be small */
    snprintf(mark, sizeof mark, "%s/%s", file_directory, run_loss_mark());
    /* A link takes no descriptor and no block, and of all who try only one can make it. */
    const char *reason = record_strerror(error);
    bool is_first = symlink(reason, mark) == 0, is_later = !is_first && errno == EEXIST;
    bool command_will_tell = tell_command();
    if (is_first || (!is_later && !command_will_tell))
        say("cannot keep a record in %.300s: %s", file_directory, reason);
}
