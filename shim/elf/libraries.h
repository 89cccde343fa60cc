/* Sees libraries leave, so that nothing that was learned from one outlives it. */
#pragma once

#include "base/base.h"

/* A loaded object that something is known about. */
struct library {
    uintptr_t start, end; /* both 0 once it is gone, and then the record is reused */
    struct library *next;
    _Atomic uintptr_t exit_owner, stale_exit_owner; /* see exit.c */
    atomic_bool tells_current_device;
    enum { MAY_LEAVE, MUST_STAY, IS_PINNED } _Atomic stay; /* see intercept/loader_calls.c */
    atomic_uint unconfirmed_apis;                          /* see intercept/loads.c */
};

/* Finds the library at this address, and watches it from now on. NULL if memory is short, or if
 * the address is in no object: such code could go away unseen. */
struct library *library_watch(const void *address);
struct library *library_if_watched(const void *address);

/* The program's dlclose must not unload the library at this address. */
void library_keep_loaded(const void *address);

extern HIDDEN struct library *_Atomic libraries;

/* Told of each watched library that is gone, or that may have been loaded again in its place. */
typedef void unload_listener(const struct library *library, bool is_gone);
extern HIDDEN unload_listener *unloads_listener;

/* Tells the listeners of unloads since the last look. Whoever learns a real function calls this
 * first, because not every dlclose comes through ours. */
void notice_unloads(void);

/* Rises when any object is found to be unloaded. */
uint64_t unloads_noticed(void);
