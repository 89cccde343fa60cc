/* A walker makes random calls, and writes down all that it can observe of each.
 *
 * What it sees depends on its seed alone, however the threads are scheduled. */
#pragma once

#include "runtime.h"

#include <errno.h>
#include <string.h>

enum { DEVICES = 24, BUSY_DEVICES = 3, MPS_DEVICE = 1, STEPS_IN_A_ROUND = 200 };

struct walker {
    uint64_t random;
    const char *library; /* a runtime or a module that no other walker loads */
    void *handle;
    struct runtime loaded;
    struct memory {
        char *start;
        int kind;
        bool is_registered;
    } memories[6];
    _Alignas(16) char buffer[10240];
    size_t length;
    char trace[STEPS_IN_A_ROUND * 4096];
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

/* What the steps share. */

extern _Thread_local struct walker *self;

#define DRAW(limit) draw(&self->random, limit)
#define ANY(...) ONE_OF(&self->random, int, __VA_ARGS__)

void note(const char *call, int code);
void *out(void); /* the walker's buffer, or now and then NULL */

#define OBSERVE(call)                                         \
    do {                                                      \
        memset(self->buffer, DRAW(256), sizeof self->buffer); \
        errno = DRAW(100);                                    \
        note(#call, (int)(call));                             \
    } while (0)

void ask_about_memory(void);
void change_memory(void);
void release_memory(struct walker *walker);
