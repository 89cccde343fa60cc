#include "process.h"

#include "cache.h"
#include "loader/dlclose.h"
#include "lock.h"
#include "memory.h"
#include "record/record.h"
#include "say.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

struct settings settings;
bool record_wanted;
atomic_uint process_detours = DETOUR_UNSTARTED;

static atomic_bool loaded, starting;
static char complaint[256];
static atomic_bool complaint_due;
static _Thread_local unsigned own_pauses;

void process_pause(void)
{
    own_pauses++;
    process_detours += DETOUR_PAUSE;
}

void process_resume(void)
{
    process_detours -= DETOUR_PAUSE;
    own_pauses--;
}

/* The pause covers other libraries' fork handlers, which may run before ours. */
static void before_fork(void)
{
    process_pause();
    lock_before_fork();
}

static void after_fork_in_parent(void)
{
    lock_after_fork(false);
    process_resume();
}

/* Other threads may have been halfway through anything, so their work is dropped, not mended. */
static void after_fork_in_child(void)
{
    lock_after_fork(true);
    memory_abandon();
    cache_abandon();
    record_abandon();
    unloads_under_way = 0;
    process_detours = process_detours % DETOUR_PAUSE + own_pauses * DETOUR_PAUSE;
    process_resume();
}

static void start(void)
{
    complaint_due = !settings_from_environment(&settings, complaint, sizeof complaint);
    if (complaint_due || settings.record)
        record_note_run();
    /* In every mode: forwarding needs the real functions, and finding those takes locks too. */
    bool can_fork = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
    if (complaint_due || settings.mode == MODE_OFF || !can_fork) {
        settings.mode = MODE_OFF;
        process_detours |= DETOUR_OFF;
        return;
    }
    if (settings.stats == STATS_UNSET)
        settings.stats = settings.mode != MODE_CACHE && !settings.record ? STATS_ON : STATS_OFF;
    record_wanted = settings.record || settings.stats == STATS_ON;
    if (record_wanted)
        record_prepare();
    if (record_wanted || settings.mode != MODE_CACHE)
        process_detours |= DETOUR_RECORDING;
}

bool process_start_now(void)
{
    /* There is no environment yet in a preinit function or an ifunc resolver. */
    if ((!environ && !loaded) || atomic_exchange(&starting, true))
        return false;
    int saved_errno = errno;
    start();
    process_detours &= ~DETOUR_UNSTARTED;
    errno = saved_errno;
    return true;
}

/* Early, because programs clear their environment and change directory. */
__attribute__((constructor)) static void on_load(void)
{
    loaded = true;
    if (process_start() && record_wanted)
        record_load_unwinder();
}

bool process_intercepts(void)
{
    return settings.mode != MODE_OFF || complaint_due;
}

bool process_start_and_complain(void)
{
    if (process_start() && load_relaxed(&complaint_due) && atomic_exchange(&complaint_due, false)) {
        say("%s; nothing is cached", complaint);
        record_tell_of_failure();
    }
    return process_detours <= DETOUR_RECORDING;
}
