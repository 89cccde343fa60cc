/* Exit handlers run last to first, and a library has registered its own by its first good answer.
 * So one that is registered then runs before them. Each library has one. */
#include "exit.h"

#include "base/process.h"

#include <errno.h>

void __cxa_finalize(void *owner);

static _Thread_local bool taking_back;
static atomic_bool has_stale;

static void stop_caching(void *unused)
{
    if (!taking_back)
        slow_reasons |= SLOW_OFF;
}

static void take_back(uintptr_t owner)
{
    taking_back = true;
    if (owner)
        __cxa_finalize((void *)owner);
    taking_back = false;
}

bool exit_watch(const void *real)
{
    struct library *library = library_watch(real);
    if (!library || library->exit_owner)
        return library;
    static atomic_uintptr_t owners = 1; /* odd numbers, which no real owner's address is */
    uintptr_t owner = atomic_fetch_add(&owners, 2), none = 0;
    int saved_errno = errno;
    bool registered = __cxa_atexit(stop_caching, NULL, (void *)owner) == 0;
    if (registered && !atomic_compare_exchange_strong(&library->exit_owner, &none, owner))
        take_back(owner);
    errno = saved_errno;
    return registered;
}

void exit_unwatch(struct library *library)
{
    uintptr_t owner = atomic_exchange(&library->exit_owner, 0);
    if (owner) {
        library->stale_exit_owner = owner;
        has_stale = true;
    }
}

void exit_take_back_stale(void)
{
    if (likely(!has_stale) || !atomic_exchange(&has_stale, false))
        return;
    for (struct library *library = libraries; library; library = library->next)
        take_back(atomic_exchange(&library->stale_exit_owner, 0));
}
