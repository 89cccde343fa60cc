/* The steps that change the world under a program: see fake.h. */
#include "steps.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

STEP(set)
{
    fake_set(step->n[0], step->n[1], step->n[2]);
}

STEP(fail)
{
    fake_fail(step->word, step->n[0], step->n[1]);
}

STEP(block)
{
    fake_block(step->word);
}

STEP(await)
{
    fake_await_blocked(step->word);
}

STEP(release)
{
    fake_release(step->word);
}

STEP(sleep_ms)
{
    usleep(step->n[0] * 1000);
}

STEP(open_file)
{
    say(0, "%d", open(step->word, O_WRONLY | O_CREAT | O_APPEND, 0600));
}

STEP(close_file)
{
    close(step->n[0]);
}

STEP(set_variable)
{
    setenv(step->word, step->n[0] ? "1" : "0", 1);
}

STEP(unset_variable)
{
    unsetenv(step->word);
}

/* As setproctitle does: the variable moves, and its old place is overwritten. */
STEP(move_variable)
{
    char *old = getenv(step->word);
    if (old && setenv(step->word, old, 1) == 0)
        memset(old, 'x', strlen(old));
}

STEP(probe)
{
    void *symbol = dlsym(RTLD_DEFAULT, step->word);
    say(0, "%s, %s", symbol ? "found" : "absent", dlerror() ? "an error" : "no error");
}

STEP(probe_next)
{
    say(0, "%s", dlsym(RTLD_NEXT, step->word) ? "found" : "absent");
}

STEP(is_loaded)
{
    say(0, "%s", dlopen(step->word, RTLD_NOW | RTLD_NOLOAD) ? "yes" : "no");
}
