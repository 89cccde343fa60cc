#include "profile/ranges.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void ranges_add(struct ranges *ranges, struct range range)
{
    if (ranges->count == ranges->capacity) {
        ranges->capacity = 2 * ranges->capacity + 64;
        struct range *larger = allocate(ranges->capacity * sizeof range);
        ranges->all =
            ranges->all ? memcpy(larger, ranges->all, ranges->count * sizeof range) : larger;
    }
    ranges->all[ranges->count++] = range;
}

static int by_start(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->precedence > b->precedence) - (a->precedence < b->precedence);
}

void ranges_sort(struct ranges *ranges)
{
    if (ranges->all)
        qsort(ranges->all, ranges->count, sizeof *ranges->all, by_start);
}

struct range ranges_find(const struct ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < ranges->all[low - 1].end ? ranges->all[low - 1] : (struct range){0};
}
