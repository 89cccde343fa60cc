/* Memory that is never freed, so that readers need no lock, and uthash on top of it.
 *
 * It does not come from malloc: a host's allocator may make queries, or hold locks over a fork. */
#pragma once

#include <stddef.h>

/* Zeroed and aligned to a cache line, or NULL. The caller holds the lock. */
void *memory_take(size_t size);

/* In a forked child: leaves the current block, which another thread may have been cutting. */
void memory_abandon(void);

#define uthash_malloc(size) memory_take(size)
#define uthash_free(pointer, size) ((void)0)
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Whether the HASH_ADD of `entry` found the memory that it needed. */
#define HASH_ADDED(entry) ((entry)->hh.tbl != NULL)
