#include "libraries.h"

#include "base/lock.h"
#include "base/memory.h"
#include "exit.h"
#include "objects.h"

struct library *_Atomic libraries;
unload_listener *unloads_listener;

static _Atomic uint64_t loads_seen, unloads_seen;

uint64_t unloads_noticed(void)
{
    return unloads_seen;
}

/* The caller holds the lock, here and in the next. */
static struct library *library_containing(uintptr_t address)
{
    struct library *library = libraries;
    while (library && !(library->start <= address && address < library->end))
        library = library->next;
    return library;
}

static struct library *add_library(const struct object *object)
{
    struct library *library = libraries;
    while (library && library->end)
        library = library->next;
    if (!library && (library = memory_take(sizeof *library))) {
        library->next = libraries;
        libraries = library;
    }
    if (library) {
        library->tells_current_device = false;
        library->unconfirmed_apis = 0;
        library->stay = MAY_LEAVE;
        library->start = object->start;
        library->end = object->end;
    }
    return library;
}

struct library *library_watch(const void *address)
{
    struct object object;
    struct library *library = library_if_watched(address);
    if (!libraries) /* nobody has looked so far, so earlier unloads must not count against it */
        notice_unloads();
    if (library || !object_at(address, &object) || !lock_take(CACHE_LOCK))
        return library;
    library = library_containing((uintptr_t)address) ?: add_library(&object);
    lock_release(CACHE_LOCK);
    return library;
}

struct library *library_if_watched(const void *address)
{
    if (!libraries || !lock_take(CACHE_LOCK))
        return NULL;
    struct library *library = library_containing((uintptr_t)address);
    lock_release(CACHE_LOCK);
    return library;
}

void library_keep_loaded(const void *address)
{
    struct library *library = library_watch(address);
    if (library && library->stay == MAY_LEAVE)
        library->stay = MUST_STAY;
}

static void end_library(struct library *library, bool is_gone)
{
    if (unloads_listener)
        unloads_listener(library, is_gone);
    exit_unwatch(library);
    if (!lock_take_or_turn_off())
        return;
    if (is_gone)
        library->start = library->end = 0;
    lock_release(CACHE_LOCK);
}

/* New objects join the end of the list. So one that is not among the last few, as many as have been
 * loaded since the last look, cannot have come in the place of another. */
static void check_library(struct library *library, uint64_t old_objects)
{
    struct library known = {0};
    struct object object;
    if (lock_take_or_turn_off()) {
        known = (struct library){library->start, library->end};
        lock_release(CACHE_LOCK);
    }
    if (!known.end)
        return;
    bool is_gone = !object_at((void *)known.start, &object) || object.start != known.start ||
                   object.end != known.end;
    if (is_gone || object.position >= old_objects)
        end_library(library, is_gone);
}

/* Runs under the loader's list lock, so nothing is loaded or unloaded meanwhile, and a second
 * thread that comes to look waits until the first has finished. */
static void look(struct history history, void *unused)
{
    uint64_t new_objects = history.loads - load_relaxed(&loads_seen);
    if (unlikely(history.unloads != load_relaxed(&unloads_seen))) {
        unsigned count = objects_count();
        for (struct library *library = libraries; library; library = library->next)
            check_library(library, count > new_objects ? count - new_objects : 0);
        unloads_seen = history.unloads;
    }
    store_relaxed(&loads_seen, history.loads);
}

void notice_unloads(void)
{
    objects_while_locked(look, NULL);
    if (!objects_are_locked_by_this_thread())
        exit_take_back_stale();
}
