#include "dlclose.h"

#include "cache.h"
#include "dlsym.h"
#include "exit.h"
#include "objects.h"
#include "thunks.h"

atomic_uint unload_epoch, unloads_under_way;

static atomic_bool watching;
static _Atomic uint64_t unloads_noticed;

void notice_unloads(void)
{
    if (!watching)
        watching = true;
    uint64_t unloads = objects_history().unloads;
    if (unloads == unloads_noticed)
        return;
    process_pause();
    unload_epoch++;
    exit_unwatch_unloaded();
    thunks_release_unloaded();
    cache_forget();
    unloads_noticed = unloads;
    process_resume();
}

static void *next_dlclose(void)
{
    static void *_Atomic next;
    if (!next)
        next = next_definition("dlclose");
    return next;
}

static int close_and_notice(void *handle)
{
    int (*next)(void *) = next_dlclose();
    process_pause(); /* destructors must see their library's own answers as it shuts down */
    unloads_under_way++;
    int status = next(handle);
    if (watching)
        notice_unloads();
    if (unloads_under_way) /* not in a child that a destructor forked */
        unloads_under_way--;
    process_resume();
    return status;
}

EXPORTED int dlclose(void *handle) __attribute__((alias("close_and_notice")));

void *dlclose_in_place_of(void *found)
{
    return found == next_dlclose() ? (void *)close_and_notice : found;
}
