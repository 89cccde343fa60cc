/* Counting, failing and blocking calls. There is no lock, so that a fork can come at any time. */
#include "inside.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLOTS = 1024, SHARDS = 16 };
enum gate { OPEN, ARMED, BLOCKED };

struct fake_function {
    _Atomic uint32_t key;
    char name[64];
    atomic_int error, failures, gate;
    void (*_Atomic callback)(void);
};

static struct fake_function functions[SLOTS];
/* Sharded, or counting would be the contention that a benchmark sees. Relaxed, or it would order
 * threads and hide races from ThreadSanitizer. */
static atomic_long calls[SHARDS][SLOTS];

struct fake_function *fake_function(const char *name)
{
    uint32_t key = fake_checksum(name, strlen(name));
    for (uint32_t slot = key;; slot++) {
        struct fake_function *function = &functions[slot % SLOTS];
        uint32_t found = 0;
        if (atomic_compare_exchange_strong(&function->key, &found, key))
            snprintf(function->name, sizeof function->name, "%s", name);
        if (function->key == key)
            return function;
    }
}

static void count(const struct fake_function *function)
{
    static atomic_uint threads;
    static _Thread_local unsigned thread;
    if (!thread)
        thread = atomic_fetch_add_explicit(&threads, 1, memory_order_relaxed) + 1;
    atomic_fetch_add_explicit(&calls[thread % SHARDS][function - functions], 1,
                              memory_order_relaxed);
}

static void wait_while(const struct fake_function *function, enum gate gate)
{
    int saved = errno;
    while (function->gate == (int)gate)
        usleep(200);
    errno = saved;
}

int fake_enter(struct fake_function *function)
{
    count(function);
    void (*callback)(void) = function->callback;
    if (callback)
        callback();
    int armed = ARMED;
    if (function->gate == ARMED && atomic_compare_exchange_strong(&function->gate, &armed, BLOCKED))
        wait_while(function, BLOCKED);
    return function->failures > 0 && function->failures-- > 0 ? function->error : 0;
}

long fake_calls(const char *function)
{
    long total = 0;
    for (int shard = 0; shard < SHARDS; shard++)
        total += calls[shard][fake_function(function) - functions];
    return total;
}

void fake_fail(const char *function, int error, int times)
{
    fake_function(function)->error = error;
    fake_function(function)->failures = times;
}

void fake_on_call(const char *function, void (*callback)(void))
{
    fake_function(function)->callback = callback;
}

void fake_block(const char *function)
{
    fake_function(function)->gate = ARMED;
}

void fake_await_blocked(const char *function)
{
    wait_while(fake_function(function), ARMED);
}

void fake_release(const char *function)
{
    fake_function(function)->gate = OPEN;
}

__attribute__((destructor)) static void write_calls(void)
{
    const char *path = getenv("FAKE_CALLS");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file)
        return;
    for (const struct fake_function *function = functions; function < functions + SLOTS; function++)
        if (function->key && fake_calls(function->name))
            fprintf(file, "%s %ld\n", function->name, fake_calls(function->name));
    fclose(file);
}
