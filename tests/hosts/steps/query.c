#include "query.h"

#include <dlfcn.h>
#include <err.h>

void *query_all(void *replies)
{
    struct replies *into = replies;
    into->codes[0] = cudaGetDeviceProperties(&into->properties, 1);
    into->codes[1] = cudaGetDevice(&into->device);
    into->codes[2] = cuDeviceGetAttribute(&into->attribute, 1, 1);
    into->codes[3] = cuDeviceGetName(into->name, sizeof into->name, 1);
    return NULL;
}

void say_replies(const struct replies *replies)
{
    const int *codes = replies->codes;
    say(0, "%d %d %d %d %08x", codes[0], codes[1], codes[2], codes[3],
        fake_checksum(replies, sizeof *replies));
}

pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument))
        errx(2, "no thread");
    return thread;
}

STEP(query)
{
    query_all(out());
    say_replies(out());
}

/* A call that is never cached. */
STEP(count_devices)
{
    say_number(cuDeviceGetCount(out()));
}

STEP(pending_query)
{
    dlopen("absent.so", RTLD_NOW);
    query_all(out());
    say(0, "%s", dlerror() ?: "cleared");
}
