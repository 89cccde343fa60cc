/* A thread draws the line, because the wait may be inside one call of libdw or of the kernel. It
 * allocates nothing and uses no stream, so the command can still fork. */
#include "base/progress.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/width.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LINE_SIZE = 512, TIME_WIDTH = 10 };

static const char erase[] = "\r\033[K";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char activity[LINE_SIZE]; /* empty if there is none; the lock guards it and `drawn` */
static bool drawn;
static pid_t owner; /* 0 until the thread runs */

bool is_watched(void)
{
    const char *terminal = getenv("TERM");
    return tcgetpgrp(STDERR_FILENO) == getpgrp() && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool put(const char *text)
{
    return write(STDERR_FILENO, text, strlen(text)) > 0;
}

static void *draw(void *unused)
{
    int64_t started = clock_ns(CLOCK_MONOTONIC);
    for (sleep(1);; usleep(200000)) {
        char line[2 * LINE_SIZE];
        int seconds = (int)((clock_ns(CLOCK_MONOTONIC) - started) / 1000000000);
        pthread_mutex_lock(&lock);
        snprintf(line, sizeof line, "%s%s (%d s)", erase, activity, seconds);
        if (*activity && tcgetpgrp(STDERR_FILENO) == getpgrp())
            drawn |= put(line);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

/* The thread takes no signal: the command waits for some, and passes them on. */
static void start_drawing(void)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, draw, NULL) == 0 && pthread_detach(thread) == 0)
        owner = getpid();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void progress(const char *pattern, ...)
{
    static bool decided;
    if (!decided && is_watched())
        start_drawing();
    decided = true;
    if (!owner)
        return;
    char text[LINE_SIZE] = "propcache: ";
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(text + strlen(text), sizeof text - strlen(text), pattern, arguments);
    va_end(arguments);
    const char *fitted = keep_start(text, terminal_width(STDERR_FILENO) - TIME_WIDTH);
    pthread_mutex_lock(&lock);
    snprintf(activity, sizeof activity, "%s", fitted);
    pthread_mutex_unlock(&lock);
}

void progress_clear(void)
{
    if (owner != getpid()) /* a forked child has no such thread, and may have its lock held */
        return;
    pthread_mutex_lock(&lock);
    if (drawn)
        put(erase);
    drawn = false;
    *activity = '\0';
    pthread_mutex_unlock(&lock);
}
