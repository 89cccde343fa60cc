/* This runs inside dlsym, which sanitizers call before they are ready. So it calls no function of
 * libc, and is not instrumented. */
#include "functions.h"

#include <stdatomic.h>

static const struct function_names {
#define ROW(kind, name, ...) char name[sizeof #name];
#include "api/functions.def"
    char padding[sizeof(uint64_t)]; /* the last name is read by words too */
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

/* Names have up to 60 characters. By words, a lookup of a long one takes half the time. */
static inline uint64_t word_at(const char *text)
{
    uint64_t value;
    __builtin_memcpy(&value, text, sizeof value);
    return value;
}

static size_t length_of(const char *name)
{
    const volatile char *end = name; /* or the compiler makes this a call of strlen */
    while (*end)
        end++;
    return end - name;
}

static unsigned hash_of(const char *name, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at + sizeof hash <= length; at += sizeof hash)
        hash = (hash + word_at(name + at)) * 0x9E3779B97F4A7C15U;
    return hash >> 48;
}

static bool is_named(enum function function, const char *name, size_t length)
{
    const char *own = function_name(function);
    size_t at = 0;
    while (at + sizeof(uint64_t) <= length && word_at(own + at) == word_at(name + at))
        at += sizeof(uint64_t);
    return names_are_equal(own + at, name + at);
}

/* Threads that do this at the same time write the same values. */
static void fill_slots(void)
{
    for (unsigned function = 0; function < FUNCTION_COUNT; function++) {
        const char *name = function_name(function);
        unsigned at = hash_of(name, length_of(name)), taken;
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
    size_t length = length_of(name);
    for (unsigned at = hash_of(name, length), taken; (taken = slots[at % SLOTS]); at++)
        if (is_named(taken - 1, name, length))
            return taken - 1;
    return FUNCTION_COUNT;
}
