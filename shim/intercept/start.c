#include "start.h"

#include "base/lock.h"
#include "base/memory.h"
#include "cache/miss.h"
#include "cache/single_flight.h"
#include "elf/loads.h"
#include "elf/unloads.h"
#include "hold/hold.h"
#include "profile/record.h"
#include "snapshot/snapshot.h"
#include "vendors/current_device.h"
#include "vendors/pointer_rules.h"

#include <errno.h>
#include <unistd.h>

static atomic_bool loaded, starting;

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
    store_abandon();
    turns_abandon();
    current_device_forget();
    lessons_end(0, UINTPTR_MAX);
    hold_after_fork();
    snapshot_after_fork();
    record_abandon();
    process_after_fork();
    process_resume();
}

static void after_unload(const struct library *library, bool is_gone)
{
    store_end_library(library->start, library->end, is_gone);
    lessons_end(library->start, library->end);
    hold_after_unload(library->start, library->end, is_gone);
    if (is_gone)
        snapshot_after_unload(library->start, library->end);
    if (library->tells_current_device)
        current_device_forget();
}

static void turn_off(void)
{
    settings.mode = MODE_OFF;
    settings.hold_nvml = false;
    slow_reasons |= SLOW_OFF;
}

/* Most processes have no setting. This test needs neither getenv nor the names, and so it spares
 * their start the page faults for those. */
static bool may_have_settings(void)
{
    for (char **at = environ; at && *at; at++)
        if ((*at)[0] == 'P' && (*at)[1] == 'R' && (*at)[2] == 'O' && (*at)[3] == 'P')
            return true;
    return false;
}

static void read_settings(void)
{
    /* This is musl. Its loader hides the versioned exports, so linked calls would go unseen. */
    if (!__register_atfork) {
        turn_off();
        return;
    }
    bool are_good = true;
    settings = DEFAULT_SETTINGS;
    if (may_have_settings()) {
        are_good =
            settings_from_environment(&settings, settings_complaint, sizeof settings_complaint);
        record_note_run(are_good);
    }
    /* In every mode: forwarding needs the real functions, and finding those takes locks too. */
    bool can_fork =
        __register_atfork(before_fork, after_fork_in_parent, after_fork_in_child, NULL) == 0;
    if (!are_good || settings.mode == MODE_OFF || !can_fork) {
        turn_off();
        return;
    }
    unloads_listener = after_unload;
    if (settings.stats == STATS_UNSET)
        settings.stats = settings.mode != MODE_CACHE && !settings.record ? STATS_ON : STATS_OFF;
    record_wanted = settings.record || settings.stats == STATS_ON;
    if (record_wanted)
        record_prepare();
    if (record_wanted || settings.mode != MODE_CACHE)
        slow_reasons |= settings.mode == MODE_PROFILE ? SLOW_OBSERVING : SLOW_RECORDING;
    if (settings.snapshot)
        snapshot_prepare();
}

bool start_now(void)
{
    /* There is no environment yet in a preinit function or an ifunc resolver. */
    if ((!environ && !loaded) || atomic_exchange(&starting, true))
        return false;
    int saved_errno = errno;
    read_settings();
    slow_reasons &= ~SLOW_UNSTARTED;
    errno = saved_errno;
    return true;
}

/* The new library may lie where one was that a dlclose took away unseen. */
void start_library(void)
{
    loads_announced++;
    if (libraries)
        notice_unloads();
}

/* Early, because programs clear their environment and change directory. */
__attribute__((constructor)) static void on_load(void)
{
    loaded = true;
    if (start() && record_wanted)
        record_load_unwinder();
}

/* A library that was first asked from a constructor is torn down among the destructors.
 * As at the start, the settings are tested here, so that unused layers' code is not paged in. */
__attribute__((destructor)) static void on_exit_of_process(void)
{
    slow_reasons |= SLOW_OFF;
    if (settings.snapshot)
        snapshot_at_exit();
    if (record_wanted)
        record_finish();
}
