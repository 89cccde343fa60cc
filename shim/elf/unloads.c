#include "unloads.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/process.h"
#include "binding.h"
#include "exit.h"
#include "objects.h"
#include "thunks.h"

struct library *_Atomic libraries;
unload_listener *unloads_listener;

static _Atomic uint64_t loads_seen, unloads_seen;

uint64_t unloads_noticed(void)
{
    return unloads_seen;
}

/* The caller holds the lock, here and in the next. */
static struct library *library_holding(uintptr_t address)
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
        library->start = object->start;
        library->end = object->end;
    }
    return library;
}

struct library *library_watch(const void *address)
{
    struct object object;
    if (!lock_take())
        return NULL;
    struct library *library = library_holding((uintptr_t)address);
    lock_release();
    if (library || !object_at(address, &object) || !lock_take())
        return library;
    library = library_holding((uintptr_t)address) ?: add_library(&object);
    lock_release();
    return library;
}

static void end_library(struct library *library, bool is_gone)
{
    if (unloads_listener)
        unloads_listener(library, is_gone);
    exit_unwatch(library);
    if (!lock_take()) {
        slow_reasons |= SLOW_OFF;
        return;
    }
    bindings_end(library->start, library->end, is_gone);
    if (is_gone) {
        thunks_release(library->start, library->end);
        library->start = library->end = 0;
    }
    lock_release();
}

/* New objects join the end of the list. So one that is not among the last few, as many as have been
 * loaded since the last look, cannot have come in the place of another. */
static void check_library(struct library *library, uint64_t old_objects)
{
    struct library known = {0};
    struct object object;
    if (lock_take()) {
        known = (struct library){library->start, library->end};
        lock_release();
    } else {
        slow_reasons |= SLOW_OFF;
    }
    if (!known.end)
        return;
    bool is_gone = !object_at((void *)known.start, &object) || object.start != known.start ||
                   object.end != known.end;
    if (is_gone || object.position >= old_objects)
        end_library(library, is_gone);
}

static bool note_count(const struct object *object, void *count)
{
    *(uint64_t *)count = object->position + 1;
    return false;
}

/* Runs under the loader's list lock, so nothing is loaded or unloaded meanwhile, and a second
 * thread that comes to look waits until the first has finished. */
static void look(struct history history)
{
    uint64_t new_objects = history.loads - load_relaxed(&loads_seen), count = 0;
    if (unlikely(history.unloads != load_relaxed(&unloads_seen))) {
        object_find(note_count, &count, NULL);
        for (struct library *library = libraries; library; library = library->next)
            check_library(library, count > new_objects ? count - new_objects : 0);
        unloads_seen = history.unloads;
    }
    if (unlikely(new_objects)) {
        bindings_end_generated();
        loads_seen = history.loads;
    }
}

void notice_unloads(void)
{
    uint64_t before = load_relaxed(&unloads_seen);
    objects_while_locked(look);
    if (unlikely(load_relaxed(&unloads_seen) != before))
        exit_take_back_stale();
}
