/* The layout of an object's DT_GNU_HASH table. */
#pragma once

#include "objects.h"

struct gnu_hash {
    uint32_t bucket_count, first_symbol, bloom_size, bloom_shift;
    uint64_t bloom[]; /* then the buckets, and then a hash for each symbol from the first on */
};

/* NULL if the object has none, or if it is empty. */
INLINE const struct gnu_hash *gnu_hash_of(const struct object *object)
{
    const struct gnu_hash *table = object_table(object, DT_GNU_HASH);
    return table && table->bucket_count ? table : NULL;
}

INLINE const uint32_t *gnu_hash_buckets(const struct gnu_hash *table)
{
    return (const void *)&table->bloom[table->bloom_size];
}

/* The lowest bit is not the hash's: it marks the last symbol of a bucket. */
INLINE uint32_t gnu_hash_of_symbol(const struct gnu_hash *table, uint32_t symbol)
{
    return gnu_hash_buckets(table)[table->bucket_count + symbol - table->first_symbol];
}

/* False if no name in the table has this hash, whatever its lowest bit. */
INLINE bool gnu_hash_may_hold(const struct gnu_hash *table, uint32_t hash)
{
    uint64_t bits = table->bloom[hash / 64 & (table->bloom_size - 1)];
    return (bits >> (hash & 62) & 3) && (bits >> (hash >> table->bloom_shift & 63) & 1);
}
