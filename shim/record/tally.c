#include "tally.h"

#include "base/lock.h"
#include "base/memory.h"

#include <errno.h>

enum { PRIVATE_ROWS = RECORD_ROWS * 3 / 4 };

struct thread {
    const void *identity;
    uint32_t number;
    UT_hash_handle hh;
};

struct tallies *_Atomic tallies;

static uint32_t thread_number(const void *thread_identity)
{
    struct tallies *table = tallies;
    struct thread *thread;
    HASH_FIND_PTR(table->threads, &thread_identity, thread);
    if (!thread && thread_identity && (thread = memory_take(sizeof *thread))) {
        *thread =
            (struct thread){.identity = thread_identity, .number = HASH_COUNT(table->threads) + 1};
        HASH_ADD_PTR(table->threads, identity, thread);
    }
    return thread ? thread->number : 0;
}

static struct tally *add(struct tally_key key, const struct subject *subject, bool nested,
                         int device)
{
    struct tally *tally = tally_find(key);
    if (tally)
        return tally;
    if (record->header.rows == RECORD_ROWS || !(tally = memory_take(sizeof *tally)))
        return &tallies->other;
    unsigned flags = function_rows[subject->function].flags;
    flags |= settings.hold_nvml && flags & HOLD_SPARES ? ANSWERED : 0;
    struct attribute_label label = {0};
    if (subject->key)
        label = attribute_label(subject->key->names, subject->attribute);
    struct record_row *row = &record->rows[record->header.rows];
    *row = (struct record_row){.function = record_intern(function_name(subject->function)),
                               .attribute = record_intern(label.text),
                               .device = device,
                               .flags = (flags & ANSWERED ? ROW_CACHEABLE : 0) |
                                        (nested ? ROW_NESTED : 0) |
                                        (flags & INITIALISES ? ROW_INITIALISES : 0),
                               .thread = thread_number(key.thread)};
    record_publish(&record->header.rows);
    *tally = (struct tally){.key = key, .next = *tally_bucket(tallies, key), .row = row};
    store_release(tally_bucket(tallies, key), tally);
    return tally;
}

static bool open_tallies(void)
{
    struct tallies *table = tallies;
    if (!table && record_open() && (table = memory_take(sizeof *table))) {
        table->other.row = &record->rows[0];
        tallies = table;
    }
    return table;
}

struct tally *tally_for(const void *thread, const struct subject *subject, bool nested)
{
    struct tally_key key = tally_key(thread, subject, nested);
    uint32_t rows = tallies ? __atomic_load_n(&record->header.rows, __ATOMIC_RELAXED) : 0;
    struct tally *tally = tally_find(key);
    if (!tally && rows >= PRIVATE_ROWS) {
        key.thread = NULL;
        tally = tally_find(key);
    }
    if (tally || rows == RECORD_ROWS)
        return tally ? tally : &tallies->other;

    int saved_errno = errno;
    /* This may call the vendor, and so is not under the lock. */
    int device =
        subject->number_of_handle ? subject->number_of_handle(subject) : (int)subject->device;
    if (lock_take()) {
        tally = open_tallies() ? add(key, subject, nested, device) : NULL;
        lock_release();
    }
    errno = saved_errno;
    return tally;
}

void tallies_abandon(void)
{
    tallies = NULL;
}
