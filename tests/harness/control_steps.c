/* The steps that change the world under a program: see fake.h. */
#include "steps.h"

#include <dlfcn.h>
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
