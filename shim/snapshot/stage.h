/* How far the process has come with its snapshot, and the late start of the driver.
 *
 *   WAITING ─▶ OPENING ─▶ PUT_OFF ─▶ LEARNING ─▶ OVER
 *
 * The first cuInit, or a shared runtime's first question, opens the snapshot. If there is a good
 * one, the start is put off. A question that it lacks makes the real start, and the answers that
 * follow are learned. Anything else ends the snapshot's part in the process, from any stage, and
 * makes the real start first if it was put off. If that fails, the stage is FAILED for good. */
#pragma once

#include "snapshot.h"

enum stage { OVER, WAITING, OPENING, PUT_OFF, LEARNING, FAILED };
extern HIDDEN _Atomic enum stage snapshot_stage;
bool snapshot_is_put_off(void);

/* Returns false if another thread has changed the stage first. */
bool stage_move(enum stage from, enum stage to);

/* The library that was asked first, which the snapshot stands in for. It is set while OPENING. */
extern HIDDEN struct source {
    atomic_uintptr_t start, end;
    enum api api;
    int (*count_devices)(int *count); /* of a runtime, which starts it */
    bool had_snapshot;
    int process;
    atomic_bool is_unstarted_runtime, has_started;
    atomic_int late_error;
    _Atomic enum function credited; /* whose hit counted the start as saved; else FUNCTION_COUNT */
} source;

bool source_contains(const void *address);

bool find_driver(struct object *driver);

/* Set during a real call that the snapshot has made. */
extern HIDDEN _Thread_local bool is_in_own_call;

/* `call` is the reason. `is_outside` says that the caller is known not to be inside the runtime. */
void start_late(const char *call, bool is_outside, enum stage next);
int stage_end(const char *call, bool is_outside);

/* Ends the snapshot before what also needs the runtime started: a fork, or a change of its
 * variables. The caller must not be inside that runtime. */
void stage_end_wholly(const char *call);

/* Sees the arguments of __cxa_atexit, and may change them. Returns false once it need see no more.
 */
bool stage_note_handler(word *arguments);
