#include "handlers.h"

#include "base/lock.h"
#include "base/memory.h"
#include "elf/exit.h"

struct handler {
    void (*run)(void *argument);
    void *argument, *owner;
    atomic_bool has_run;
    struct handler *_Atomic next;
};

static struct handler *_Atomic first, *_Atomic *end = &first;

static void run_once(void *argument)
{
    struct handler *handler = argument;
    if (handler && !atomic_exchange(&handler->has_run, true))
        handler->run(handler->argument);
}

bool handlers_wrap(word *arguments)
{
    if (!lock_take(CACHE_LOCK))
        return false;
    struct handler *handler = memory_take(sizeof *handler);
    if (handler) {
        *handler = (struct handler){(void (*)(void *))arguments[0], (void *)arguments[1],
                                    (void *)arguments[2]};
        *end = handler;
        end = &handler->next;
        arguments[0] = (word)run_once;
        arguments[1] = (word)handler;
    }
    lock_release(CACHE_LOCK);
    return handler;
}

void handlers_renew(void)
{
    for (struct handler *handler = first; handler; handler = handler->next)
        if (!handler->has_run) /* as it has if its library was unloaded */
            __cxa_atexit(run_once, handler, handler->owner);
}

void handlers_renew_after(word *arguments)
{
    if (!first || __cxa_atexit((void (*)(void *))arguments[0], (void *)arguments[1],
                               (void *)arguments[2]) != 0)
        return;
    handlers_renew();
    arguments[0] = (word)run_once;
    arguments[1] = 0;
}
