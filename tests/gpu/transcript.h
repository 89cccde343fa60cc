/* The transcript that the check compares: for each call, its state, its code and every byte of
 * its output buffer, written or not. */
#pragma once

#include <stddef.h>

enum { UNKNOWN_DEVICE = 9999, ATTRIBUTES = 200 }; /* the last attributes are unknown ones */

extern const char *state;

/* Makes the call three times, since only a repeat can be a hit, and into other bytes each time.
 * `call` may write `size` bytes at `out`; `detail` tells apart the calls of one loop. */
#define ASK(size, detail, call)                                \
    for (int repeat = 0; repeat < 3; repeat++) {               \
        void *out = blank_buffer(repeat);                      \
        transcribe(#call, (detail), (int)(call), out, (size)); \
    }

void *blank_buffer(int repeat);
void transcribe(const char *call, long detail, int status, const void *out, size_t size);
