/* Answers a process that only asks from what an earlier one learned, and puts the driver's start
 * off.
 *
 *   WAITING ─▶ OPENING ─▶ PUT_OFF ─▶ LEARNING ─▶ OVER
 *
 * The first cuInit, or a shared runtime's first question, opens the snapshot. If there is a good
 * one, the start is put off. A question that it lacks makes the real start, and the answers that
 * follow are learned. Anything else ends the snapshot's part in the process, from any stage, and
 * makes the real start first if it was put off. If that fails, the stage is FAILED for good. */
#pragma once

#include "base/process.h"
#include "vendors/calls.h"

enum snapshot_stage { OVER, WAITING, OPENING, PUT_OFF, LEARNING, FAILED };
extern HIDDEN _Atomic enum snapshot_stage snapshot_stage;

/* Whether this function's calls must go through snapshot_call. */
INLINE bool snapshot_sees(enum function function)
{
    return function_rows[function].api <= CUDA_RUNTIME &&
           (!process_started() || snapshot_stage != OVER);
}

/* The same for a lookup. Those of a runtime that is starting need not be seen. */
bool snapshot_sees_lookups(void);

/* `guard` must lead every other way into the driver to snapshot_end, or else return false. */
int snapshot_call(enum function function, void *real, const word *arguments, dispatcher *pass_on,
                  bool (*guard)(void));

/* The process is about to do what needs the driver started, if the program believes that it is.
 * Returns the error of a late start, or 0. */
int snapshot_end(void);

/* The same, before what also needs the runtime started: a fork, or a change of its variables. The
 * caller must not be inside that runtime. */
void snapshot_end_wholly(void);

/* Sees the arguments of __cxa_atexit, and may change them. Returns false once it need see no more.
 */
bool snapshot_note_handler(word *arguments);

/* Whether the address is in the library that the snapshot stands in for. */
bool snapshot_stands_for(const void *address);

void snapshot_prepare(void);
void snapshot_before_close(void);
void snapshot_after_fork(void);
void snapshot_after_unload(uintptr_t start, uintptr_t end);
void snapshot_at_exit(void);
