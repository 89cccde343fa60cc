/* Exit handlers run last to first, and a library has registered its own by its first good answer.
 * So one that is registered then runs before them. */
#include "exit.h"

#include "loader/objects.h"
#include "process.h"

#include <errno.h>

/* The C++ ABI's atexit, whose handlers have an owner by which they can be taken back. */
int __cxa_atexit(void (*handler)(void *), void *argument, void *owner);
void __cxa_finalize(void *owner);

enum { WATCH_LIMIT = 32 };
static void *_Atomic watched[WATCH_LIMIT];
static atomic_uint watched_count;
static _Thread_local bool taking_back;

static void stop_caching(void *unused)
{
    if (!taking_back)
        process_detours |= DETOUR_OFF;
}

/* A library that was first asked from a constructor is torn down among the destructors. */
__attribute__((destructor)) static void on_unload(void)
{
    stop_caching(NULL);
}

bool exit_watch(void *real)
{
    for (unsigned i = 0; i < WATCH_LIMIT; i++)
        if (load_relaxed(&watched[i]) == real)
            return true;
    int saved_errno = errno;
    void *_Atomic *slot = &watched[watched_count++ % WATCH_LIMIT];
    bool registered = __cxa_atexit(stop_caching, NULL, (void *)slot) == 0;
    errno = saved_errno;
    if (registered)
        *slot = real;
    return registered;
}

void exit_unwatch_unloaded(void)
{
    for (unsigned i = 0; i < WATCH_LIMIT; i++) {
        void *real = watched[i];
        if (!real || object_at(real, NULL) ||
            !atomic_compare_exchange_strong(&watched[i], &real, NULL))
            continue;
        taking_back = true;
        __cxa_finalize((void *)&watched[i]);
        taking_back = false;
    }
}
