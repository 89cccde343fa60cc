/* A walker makes random calls, and writes down all that it can observe of each.
 *
 * What it sees depends on its seed alone, however the threads are scheduled. */
#pragma once

#include "runtime.h"

enum { DEVICES = 24, BUSY_DEVICES = 3, MPS_DEVICE = 1, STEPS_IN_A_ROUND = 200 };

struct walker {
    uint64_t random;
    const char *library; /* a runtime or a module that no other walker loads */
    void *handle;
    struct runtime loaded;
    _Alignas(16) char buffer[10240];
    size_t length;
    char trace[STEPS_IN_A_ROUND * 2048];
};

/* From 0 to limit - 1. */
static inline int draw(uint64_t *random, int limit)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (int)((*random >> 33) % limit);
}

#define ONE_OF(random, type, ...) \
    ((type[]){__VA_ARGS__}[draw(random, sizeof((type[]){__VA_ARGS__}) / sizeof(type))])

/* The walker must be in shared memory: a forked child carries on its trace. */
void take_step(struct walker *walker);
