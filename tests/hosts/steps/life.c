/* The steps that start programs, end this one, and change or describe its surroundings. */
#include "steps.h"

#include <dirent.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SELF "/proc/self/exe"

/* Arguments for this program, to run the rest. */
static char **command(struct step *step)
{
    static char *arguments[3] = {"host"};
    arguments[1] = (char *)take_rest(step);
    fflush(stdout);
    return arguments;
}

static void say_status(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    say_code(status);
}

STEP(exec)
{
    execv(SELF, command(step));
}

STEP(vfork)
{
    char **arguments = command(step);
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execv(SELF, arguments);
        _exit(1);
    }
    say_status(child);
}

STEP(spawn)
{
    pid_t child = -1;
    posix_spawn(&child, SELF, NULL, NULL, command(step), environ);
    say_status(child);
}

STEP(exit_at_once)
{
    fflush(stdout);
    _exit(step->n[0]);
}

STEP(exit_thread)
{
    pthread_exit(NULL);
}

STEP(raise)
{
    fflush(stdout);
    raise(step->n[0]);
}

STEP(clear_environment)
{
    char *calls = getenv("FAKE_CALLS") ?: "";
    clearenv();
    setenv("FAKE_CALLS", calls, true);
}

STEP(enter)
{
    say_code(chdir(step->word));
}

STEP(close_descriptors)
{
    for (int descriptor = step->n[0]; descriptor < 256; descriptor++)
        close(descriptor);
}

/* Makes stderr a pipe that nobody reads. */
STEP(break_stderr)
{
    int ends[2];
    signal(SIGPIPE, SIG_DFL);
    if (pipe(ends) || dup2(ends[1], STDERR_FILENO) < 0 || close(ends[0]))
        err(2, "pipe");
}

static void limit(int resource, rlim_t value)
{
    say_code(setrlimit(resource, &(struct rlimit){value, value}));
}

STEP(limit_file_size)
{
    signal(SIGXFSZ, SIG_DFL);
    limit(RLIMIT_FSIZE, step->n[0]);
}

STEP(limit_descriptors)
{
    limit(RLIMIT_NOFILE, step->n[0]);
}

static int entries(const char *path)
{
    int count = -2;
    DIR *directory = opendir(path);
    while (directory && readdir(directory))
        count++;
    return directory && closedir(directory) == 0 ? count : -1;
}

STEP(surroundings)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    int blocked = 0, handled = 0, cancel_state;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        blocked += sigismember(&mask, number) == 1;
        handled += sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &cancel_state);
    say(0, "%d threads, %d descriptors, %d signals blocked, %d handled, cancel state %d",
        entries("/proc/self/task"), entries("/proc/self/fd"), blocked, handled, cancel_state);
}
