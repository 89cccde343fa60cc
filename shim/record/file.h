/* This process's record: making it, and adding to its tables. */
#pragma once

#include "record.h"

/* NULL until the first query. It is in private memory if there is no file. */
extern HIDDEN struct record *_Atomic record;
extern HIDDEN bool record_is_file;

/* Makes the record if there is none. The caller holds the lock, here and in the next two. */
bool record_open(void);

/* The empty string if there is no room. */
record_text record_intern_in(struct record *into, const char *text);

INLINE record_text record_intern(const char *text)
{
    return record_intern_in(record, text);
}

/* Makes the next entry of a table, which has been filled in, visible to readers. */
INLINE int32_t record_publish(uint32_t *count)
{
    __atomic_store_n(count, *count + 1, __ATOMIC_RELEASE); /* pairs with the reader's load */
    return (int32_t)*count - 1;
}

/* Notes that the process is still running. */
void record_touch(void);
