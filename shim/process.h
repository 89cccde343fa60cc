/* The life of the host process: start and fork, and whether the cache may answer now. */
#pragma once

#include "base.h"
#include "settings.h"

/* Valid once process_start() has returned true. */
extern HIDDEN struct settings settings;
extern HIDDEN bool record_wanted; /* for a file, or for the statistics */

/* The reasons to leave the fast path. All but the first also stop the cache from answering. */
enum {
    DETOUR_RECORDING = 1,
    DETOUR_UNSTARTED = 2,
    DETOUR_OFF = 4,   /* by the settings, or because a vendor is about to shut down at exit */
    DETOUR_PAUSE = 8, /* counted, in the bits from here up */
};
extern HIDDEN atomic_uint process_detours;

/* The one test on the fast path: plain caching, nothing recording, nothing being torn down. */
INLINE bool process_fast(void)
{
    /* Pairs with process_start and process_resume: what they set up or forgot is visible. */
    return likely(load_acquire(&process_detours) == 0);
}

bool process_start_now(void);
bool process_start_and_complain(void);

/* Reads the settings, once: other libraries' constructors may get here before ours.
 * Returns false while another thread is doing it. */
INLINE bool process_start(void)
{
    return likely(!(load_acquire(&process_detours) & DETOUR_UNSTARTED)) || process_start_now();
}

/* Once started: whether lookups should lead to hooks. A bad setting needs a query in order to be
 * reported. */
bool process_intercepts(void);

/* Begins a query's slow path. Returns whether answers of this function may be used and kept. */
INLINE bool process_admits(enum function function)
{
    return (likely(process_detours <= DETOUR_RECORDING) || process_start_and_complain()) &&
           !settings.skip_function[function];
}

/* Between these two, every thread's queries are forwarded. */
void process_pause(void);
void process_resume(void);
