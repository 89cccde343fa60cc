#include "functions.h"

#include <stdatomic.h>
#include <string.h>

static const struct function_names {
#define ROW(kind, name, ...) char name[sizeof #name];
#include "api/functions.def"
} names = {
#define ROW(kind, name, ...) #name,
#include "api/functions.def"
};

_Static_assert(sizeof names <= UINT16_MAX, "a row holds its name's offset in 16 bits");

const struct row function_rows[FUNCTION_COUNT] = {
#define ROW(kind, name, hook, flags, lifetime, ...) \
    {offsetof(struct function_names, name), flags, API, lifetime, {__VA_ARGS__}},
#include "api/functions.def"
};

const char *function_name(enum function function)
{
    return (const char *)&names + function_rows[function].name;
}

enum { SLOTS = 2048 };
_Static_assert(FUNCTION_COUNT < SLOTS / 2, "searches stay short");

/* A function's number plus 1, or 0, by the hash of its name. */
static _Atomic uint16_t slots[SLOTS];
static atomic_bool slots_filled;

/* By words, because names have up to 60 characters and every dlsym of one waits for this. */
static unsigned hash_of(const char *name)
{
    uint64_t length = strlen(name), hash = length, part;
    for (size_t at = 0; at + sizeof part <= length; at += sizeof part) {
        memcpy(&part, name + at, sizeof part);
        hash = (hash + part) * 0x9E3779B97F4A7C15U;
    }
    return hash >> 48;
}

/* Threads that do this at the same time write the same values. */
static void fill_slots(void)
{
    for (unsigned function = 0; function < FUNCTION_COUNT; function++) {
        unsigned at = hash_of(function_name(function)), taken;
        while ((taken = slots[at % SLOTS]) && taken != function + 1)
            at++;
        atomic_store_explicit(&slots[at % SLOTS], function + 1, memory_order_relaxed);
    }
    slots_filled = true;
}

enum function function_named(const char *name)
{
    if (!slots_filled)
        fill_slots();
    for (unsigned at = hash_of(name), taken; (taken = slots[at % SLOTS]); at++)
        if (strcmp(function_name(taken - 1), name) == 0)
            return taken - 1;
    return FUNCTION_COUNT;
}
