#include "witness.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long it may take a sender to get from one process of a job to another. */
enum { PATIENCE_MS = 200, MILLISECOND = 1000000 };

struct sighting {
    int number;
    int64_t at_ns;
};

/* One is in this command's process group, and one in a group of its own. The first stands for a
 * program that has stayed in the group, and the second for one that has left it. */
enum { INSIDE, OUTSIDE, WITNESSES };
static struct witness {
    pid_t pid;
    int reports;
    struct sighting latest[NSIG];
} witnesses[WITNESSES];

/* `pkill propcache` must not find it, and `pkill -f` of the program's arguments must. */
static void take_other_name(char **program)
{
    size_t length = *program - program_invocation_name;
    memset(program_invocation_name, 0, length);
    snprintf(program_invocation_name, length, "witness");
    prctl(PR_SET_NAME, "witness");
    prctl(PR_SET_DUMPABLE, 0);
}

static _Noreturn void report_signals(const sigset_t *signals, int reports)
{
    dup2(reports, STDIN_FILENO);
    close_descriptors_from(STDIN_FILENO + 1);
    for (siginfo_t info;;) {
        if (sigwaitinfo(signals, &info) < 0)
            continue;
        struct sighting sighting = {info.si_signo, clock_ns(CLOCK_MONOTONIC)};
        if (write(STDIN_FILENO, &sighting, sizeof sighting) < 0 && errno != EAGAIN)
            _exit(0);
    }
}

void start_witness(const sigset_t *signals, char **program)
{
    pid_t command = getpid();
    for (struct witness *witness = witnesses; witness < witnesses + WITNESSES; witness++) {
        int ends[2] = {-1, -1};
        witness->pid = pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
        if (witness->pid == 0) {
            take_other_name(program);
            if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != command)
                _exit(0);
            report_signals(signals, ends[1]);
        }
        if (witness->pid > 0 && witness == &witnesses[OUTSIDE])
            setpgid(witness->pid, 0);
        witness->reports = ends[0];
        close(ends[1]);
    }
}

void stop_witness(void)
{
    for (struct witness *witness = witnesses; witness < witnesses + WITNESSES; witness++) {
        if (witness->pid > 0 && waitpid(witness->pid, NULL, WNOHANG) == 0) {
            kill(witness->pid, SIGKILL);
            waitpid(witness->pid, NULL, 0);
        }
        close(witness->reports);
        *witness = (struct witness){0};
    }
}

bool program_got_it_too(const siginfo_t *signal, pid_t program)
{
    struct witness *witness = &witnesses[getpgid(program) == getpgrp() ? INSIDE : OUTSIDE];
    struct sighting *match = &witness->latest[signal->si_signo], next;
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC), patience_ns = (int64_t)PATIENCE_MS * MILLISECOND;
    for (;;) {
        if (match->at_ns >= now_ns - patience_ns)
            return true;
        int left_ms = PATIENCE_MS - (int)((clock_ns(CLOCK_MONOTONIC) - now_ns) / MILLISECOND);
        poll(&(struct pollfd){witness->reports, POLLIN}, 1, left_ms > 0 ? left_ms : 0);
        if (read(witness->reports, &next, sizeof next) != sizeof next)
            return false;
        witness->latest[next.number] = next;
    }
}
