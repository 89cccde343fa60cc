#include "tally.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/sanitizer.h"
#include "life.h"

#include <errno.h>

/* From here on threads share new rows, so that the rest of the record lasts. */
enum { PRIVATE_ROWS = RECORD_LARGEST_SIZE / 2 / 128 };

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
    if (record->is_full)
        return &tallies->other;
    unsigned flags = function_rows[subject->function].flags;
    flags |= settings.hold_nvml && flags & HOLD_SPARES ? ANSWERED : 0;
    flags |= settings.snapshot && settings.mode != MODE_PROFILE &&
                     (flags & STORED || subject->function == FN_cuInit)
                 ? ANSWERED
                 : 0;
    struct attribute_label label = {0};
    if (subject->key)
        label = attribute_label(subject->key->names, subject->attribute);
    struct record_row first = {.function = entries_intern(record, function_name(subject->function)),
                               .attribute = entries_intern(record, label.text),
                               .device = device,
                               .flags = (flags & ANSWERED ? ROW_CACHEABLE : 0) |
                                        (nested ? ROW_NESTED : 0) |
                                        (flags & INITIALISES ? ROW_INITIALISES : 0),
                               .thread = thread_number(key.thread)};
    struct record_row *row = entries_add(record, ENTRY_ROW, &first, sizeof first);
    if (!row || !(tally = memory_take(sizeof *tally)))
        return &tallies->other;
    *tally = (struct tally){.key = key,
                            .next = *tally_bucket(tallies, key),
                            .row = row,
                            .record = record,
                            .row_number = entries_latest(ENTRY_ROW),
                            .older = tallies->newest};
    tallies->newest = tally;
    store_release(tally_bucket(tallies, key), tally);
    return tally;
}

static bool open_tallies(void)
{
    struct tallies *table = tallies;
    struct record_row *other = table ? NULL : record_open();
    if (other && (table = memory_take(sizeof *table))) {
        table->other = (struct tally){.row = other, .record = record};
        tallies = table;
    }
    return table;
}

struct tally *tally_for(const void *thread, const struct subject *subject, bool nested)
{
    struct tally_key key = tally_key(thread, subject, nested);
    bool is_open = tallies;
    struct tally *tally = tally_find(key);
    if (!tally && is_open && load_relaxed(&record->counts[ENTRY_ROW]) >= PRIVATE_ROWS) {
        key.thread = NULL;
        tally = tally_find(key);
    }
    if (tally || (is_open && record->is_full))
        return tally ? tally : &tallies->other;

    int saved_errno = errno;
    /* This may call the vendor, and so is not under the lock. */
    int device =
        subject->number_of_handle ? subject->number_of_handle(subject) : (int)subject->device;
    if (lock_take()) {
        sanitizer_pause();
        tally = open_tallies() ? add(key, subject, nested, device) : NULL;
        sanitizer_resume();
        lock_release();
    }
    errno = saved_errno;
    return tally;
}

void tallies_abandon(void)
{
    tallies = NULL;
}
