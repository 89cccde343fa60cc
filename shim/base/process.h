/* The state of the host process that every layer reads: the settings, and whether the fast path is
 * open. start.c sets it. */
#pragma once

/* The reasons to leave the fast path, as bits of one word. The ways in compare it with a limit, so
 * the bits are in the order of the care that they need. */
#define SLOW_OFF 1       /* by the settings, or because a vendor is about to shut down at exit */
#define SLOW_RECORDING 2 /* or in a mode that makes every real call */
#define SLOW_PROFILING 4 /* also set in mode profile, to spare reading the settings */
#define SLOW_OBSERVING (SLOW_RECORDING | SLOW_PROFILING)
#define SLOW_UNSTARTED 8
#define SLOW_PAUSE 16 /* counts the threads that are paused, in the bits from here up */

#ifndef __ASSEMBLER__

#include "base.h"
#include "common/settings.h"

/* Valid once SLOW_UNSTARTED is gone. */
extern HIDDEN struct settings settings;
extern HIDDEN bool record_wanted; /* for a file, or for the statistics */

extern HIDDEN atomic_uint slow_reasons;

/* The one test on the fast path: plain caching, nothing recording, nothing being torn down. */
INLINE bool process_fast(void)
{
    /* Pairs with the changes of slow_reasons: what was set up or forgotten before is visible. */
    return likely(load_acquire(&slow_reasons) == 0);
}

/* The same test, for mode profile. */
INLINE bool process_profiles(void)
{
    return load_acquire(&slow_reasons) == SLOW_OBSERVING;
}

INLINE bool process_started(void)
{
    return likely(!(slow_reasons & SLOW_UNSTARTED));
}

/* Between these two, this thread's queries are forwarded, and other threads take the slow path. */
void process_pause(void);
void process_resume(void);

/* Whether this thread may use and keep answers now. */
bool process_may_answer(void);

/* In a forked child, where only this thread's pauses are left. */
void process_after_fork(void);

#endif
