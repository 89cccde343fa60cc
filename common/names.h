/* Comparing and hashing symbols' names without libc. A sanitizer looks functions up while it
 * starts, when its own strcmp is not ready. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline bool names_are_equal(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static inline bool name_starts_with(const char *name, const char *prefix)
{
    while (*prefix && *name == *prefix)
        name++, prefix++;
    return !*prefix;
}

/* The hash of ELF's DT_GNU_HASH tables. */
static inline uint32_t name_hash(const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}
