#include "process.h"

#include "cache.h"
#include "loader/objects.h"
#include "lock.h"
#include "memory.h"
#include "record/record.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct settings settings;
atomic_uint process_detours = DETOUR_UNSTARTED;

static atomic_bool starting;
static char complaint[256];
static atomic_bool complaint_due;
static _Thread_local unsigned own_pauses;

enum { WATCH_LIMIT = 32 };
static void *_Atomic watched[WATCH_LIMIT];
static atomic_uint watched_count;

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
    process_detours = process_detours % DETOUR_PAUSE + own_pauses * DETOUR_PAUSE;
    process_resume();
}

static void start(void)
{
    complaint_due = !settings_from_environment(&settings, complaint, sizeof complaint);
    if (complaint_due || settings.mode == MODE_OFF ||
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0) {
        settings.mode = MODE_OFF;
        process_detours |= DETOUR_OFF;
        return;
    }
    if (settings.stats == STATS_UNSET)
        settings.stats = settings.mode != MODE_CACHE && !settings.record ? STATS_ON : STATS_OFF;
    if (settings.record || settings.stats == STATS_ON)
        record_prepare();
    if (record_wanted || settings.mode != MODE_CACHE)
        process_detours |= DETOUR_RECORDING;
}

bool process_start_now(void)
{
    if (atomic_exchange(&starting, true))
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
    process_start();
}

bool process_intercepts(void)
{
    return process_start() && (settings.mode != MODE_OFF || complaint_due);
}

bool process_start_and_complain(void)
{
    if (process_start() && load_relaxed(&complaint_due) && atomic_exchange(&complaint_due, false))
        process_say("%s; nothing is cached", complaint);
    return process_detours <= DETOUR_RECORDING;
}

static void on_exit_begun(void)
{
    process_detours |= DETOUR_OFF;
}

/* Handlers run last to first, and a library has registered its own by its first good answer. */
bool process_watch_exit(void *real)
{
    for (unsigned i = 0; i < WATCH_LIMIT; i++)
        if (load_relaxed(&watched[i]) == real)
            return true;
    int saved_errno = errno;
    bool registered = atexit(on_exit_begun) == 0;
    errno = saved_errno;
    if (registered)
        watched[watched_count++ % WATCH_LIMIT] = real;
    return registered;
}

void process_rewatch_exit(void)
{
    for (unsigned i = 0; i < WATCH_LIMIT; i++)
        if (watched[i] && !object_at(watched[i], NULL))
            watched[i] = NULL;
}

void process_say(const char *format, ...)
{
    int saved_errno = errno;
    char line[512] = "propcache: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == 0x7F)
            line[length] = '?';
    line[length++] = '\n';
    syscall(SYS_write, STDERR_FILENO, line, length); /* unlike write(), no cancellation point */
    errno = saved_errno;
}
