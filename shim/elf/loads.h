/* Sees libraries arrive, and notes the calls that can pass this library by. */
#pragma once

#include "base/base.h"
#include "common/functions.h"

/* Rises before each dlopen, before each new library's constructors, and after unseen_apis has
 * changed. So one comparison tells that nothing of this has happened. */
extern HIDDEN atomic_uint loads_announced;

void *next_dlopen(void);

/* notice_unloads, if a library may have come in the place of another since the last time. */
void notice_unloads_after_loads(void);

/* A bit for each API in which a call may go unseen that changes what we answer without asking:
 * CUDA's registering of host memory, and any call of NVML. */
extern HIDDEN atomic_uint unseen_apis;
enum { EVERY_API = (1 << API_COUNT) - 1 };

INLINE bool may_go_unseen(enum api api)
{
    return load_relaxed(&unseen_apis) & 1 << api;
}

/* The program has, or may have, the real function's own address. */
void calls_go_unseen(enum function function);
