#include "tally.h"

#include "lock.h"
#include "memory.h"

#include <errno.h>
#include <stdio.h>

enum { TALLY_BITS = 12, PRIVATE_ROWS = RECORD_ROWS * 3 / 4 };

struct thread {
    const void *identity;
    uint32_t number;
    UT_hash_handle hh;
};

/* Its address names a thread. A later thread that gets the same one carries on in its rows. */
static _Thread_local char identity;

static struct tallies {
    struct tally other;
    struct thread *threads;
    struct tally *_Atomic index[1 << TALLY_BITS];
} * _Atomic tallies;

void describe_by_number(const struct subject *subject, struct label *label)
{
    snprintf(label->attribute, sizeof label->attribute, "%d", (int)subject->detail);
}

INLINE struct tally *_Atomic *bucket(struct tallies *table, struct tally_key key)
{
    return &table->index[spread((uintptr_t)key.thread + key.device * 1000003 + key.query,
                                TALLY_BITS)];
}

INLINE struct tally *find(struct tallies *table, struct tally_key key)
{
    struct tally *tally = load_acquire(bucket(table, key)); /* pairs with add */
    while (tally && !(tally->key.thread == key.thread && tally->key.device == key.device &&
                      tally->key.query == key.query))
        tally = tally->next;
    return tally;
}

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
                         const struct label *label)
{
    struct tally *tally = find(tallies, key);
    if (tally)
        return tally;
    if (record->header.rows == RECORD_ROWS || !(tally = memory_take(sizeof *tally)))
        return &tallies->other;
    const struct function_info *info = function_info(subject->function);
    struct record_row *row = &record->rows[record->header.rows];
    *row = (struct record_row){.function = record_intern(info->name),
                               .attribute = record_intern(label->attribute),
                               .device = label->device,
                               .flags = (info->kind == CACHED ? ROW_CACHEABLE : 0) |
                                        (nested ? ROW_NESTED : 0) |
                                        (subject->initialises ? ROW_INITIALISES : 0),
                               .thread = thread_number(key.thread)};
    record_publish(&record->header.rows);
    *tally = (struct tally){.key = key, .next = *bucket(tallies, key), .row = row};
    store_release(bucket(tallies, key), tally);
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

NOINLINE struct tally *find_shared_or_add(struct tally_key key, const struct subject *subject,
                                          bool nested)
{
    uint32_t rows = tallies ? __atomic_load_n(&record->header.rows, __ATOMIC_RELAXED) : 0;
    if (rows >= PRIVATE_ROWS) {
        key.thread = NULL;
        struct tally *shared = find(tallies, key);
        if (shared || rows == RECORD_ROWS)
            return shared ? shared : &tallies->other;
    }

    int saved_errno = errno;
    struct label label = {.device = (int)subject->device};
    if (subject->describe)
        subject->describe(subject, &label); /* may call the vendor, so not under the lock */
    struct tally *tally = NULL;
    if (lock_take()) {
        tally = open_tallies() ? add(key, subject, nested, &label) : NULL;
        lock_release();
    }
    errno = saved_errno;
    return tally;
}

struct tally *tally_for(const struct subject *subject, bool nested)
{
    struct tally_key key = {&identity, subject->device,
                            (uint64_t)subject->detail << 32 | subject->function << 1 | nested};
    struct tallies *table = tallies;
    struct tally *tally = likely(table) ? find(table, key) : NULL;
    return likely(tally) ? tally : find_shared_or_add(key, subject, nested);
}

void tallies_abandon(void)
{
    tallies = NULL;
}
