/* The steps that fork at awkward moments, and that run steps in fork handlers. */
#include "query.h"

#include <err.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PREPARE, PARENT, CHILD };
static const char *handler_steps[3];
static bool use_early_handlers;

static void run_handler(bool early, int moment)
{
    if (early == use_early_handlers && handler_steps[moment])
        run_steps(handler_steps[moment]);
    fflush(stdout);
}

/* The parent waits, so that the child's lines come first. */
static void run_parent_handler(bool early)
{
    siginfo_t info;
    if (early == use_early_handlers && handler_steps[PARENT])
        waitid(P_ALL, 0, &info, WEXITED | WNOWAIT);
    run_handler(early, PARENT);
}

#define HANDLERS(when, early)                                        \
    static void prepare_##when(void)                                 \
    {                                                                \
        run_handler(early, PREPARE);                                 \
    }                                                                \
    static void parent_##when(void)                                  \
    {                                                                \
        run_parent_handler(early);                                   \
    }                                                                \
    static void child_##when(void)                                   \
    {                                                                \
        run_handler(early, CHILD);                                   \
    }                                                                \
    static void register_##when(void)                                \
    {                                                                \
        pthread_atfork(prepare_##when, parent_##when, child_##when); \
    }
HANDLERS(early, true)
HANDLERS(late, false)

__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = register_early;

/* The handlers are those that were registered before any library's. */
STEP(early_handlers)
{
    use_early_handlers = true;
}

/* They are registered now. */
STEP(late_handlers)
{
    register_late();
}

STEP(before_fork)
{
    handler_steps[PREPARE] = take_rest(step);
}

STEP(in_parent)
{
    handler_steps[PARENT] = take_rest(step);
}

STEP(in_child)
{
    handler_steps[CHILD] = take_rest(step);
}

static void fork_once(void)
{
    static bool forked;
    if (forked)
        return;
    forked = true;
    fflush(stdout);
    int status;
    if (fork() && (wait(&status) < 0 || status))
        errx(2, "the child failed");
}

/* The next call of that real function forks. The child runs the remaining steps, then the parent.
 */
STEP(fork_inside)
{
    fake_on_call(step->word, fork_once);
}
