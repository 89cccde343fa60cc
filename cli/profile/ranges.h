/* Ranges of addresses, sorted once for many searches. libdw searches a module's symbols and units
 * one by one, and a framework's library has a million. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct range {
    uint64_t start, end;
    const void *value;
    uint64_t precedence; /* of ranges that start together, the highest is found */
};

struct ranges {
    struct range *all;
    size_t count, capacity;
};

void ranges_add(struct ranges *ranges, struct range range);
void ranges_sort(struct ranges *ranges);

/* The last range that starts at or before `address`, if it holds it; else one that is all zero. */
struct range ranges_find(const struct ranges *ranges, uint64_t address);
