#include "answers.h"

#include "base/lock.h"
#include "base/sanitizer.h"
#include "disk.h"
#include "fingerprint.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* CACHE_LOCK guards all of these, once the snapshot is open. */
static union snapshot snapshot;
static struct snapshot_header *const header = &snapshot.header;
static bool may_save;
static atomic_bool is_discarded;
static unsigned added, saved;

static int errno_outside[LOCKS];

static bool begin_with(enum lock lock, bool (*take)(enum lock))
{
    if (!take(lock))
        return false;
    errno_outside[lock] = errno;
    sanitizer_pause();
    return true;
}

static void end_with(enum lock lock)
{
    sanitizer_resume();
    errno = errno_outside[lock];
    lock_release(lock);
}

static bool begin(void)
{
    return begin_with(CACHE_LOCK, lock_take);
}

static void end(void)
{
    end_with(CACHE_LOCK);
}

bool answers_prepare(void)
{
    sanitizer_pause();
    bool is_ready = disk_prepare();
    sanitizer_resume();
    return is_ready;
}

/* A runtime will use the driver that is loaded already, if one is. */
static bool is_of_present_driver(void)
{
    struct object loaded;
    const char *path = object_named(CUDA_DRIVER_LIBRARY, &loaded) ? loaded.path : header->driver;
    return header->driver_identity == fingerprint_of_file(path);
}

bool answers_open(uint64_t fingerprint, const struct object *asked)
{
    if (disk_read(fingerprint, &snapshot) && header->fingerprint == fingerprint &&
        answers_are_fresh() && is_of_present_driver())
        return true;
    *header = (struct snapshot_header){.magic = SNAPSHOT_MAGIC,
                                       .version = SNAPSHOT_VERSION,
                                       .size = sizeof *header,
                                       .fingerprint = fingerprint,
                                       .learned_ns = clock_ns(CLOCK_REALTIME),
                                       .learned_boot_ns = true_clock_ns(CLOCK_BOOTTIME)};
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    snprintf(header->asked, sizeof header->asked, "%s", basename(asked->path));
    snprintf(header->visible, sizeof header->visible, "%s%s",
             visible ? "CUDA_VISIBLE_DEVICES=" : "", visible ?: "");
    return false;
}

void answers_confirm(const struct object *driver, int64_t start_ns)
{
    uint64_t identity = fingerprint_of_file(driver->path);
    if (!begin())
        return;
    if (!*header->driver && strlen(driver->path) < sizeof header->driver) {
        memcpy(header->driver, driver->path, strlen(driver->path));
        header->driver_identity = identity;
        header->start_ns = start_ns;
        added++;
    }
    may_save = *header->driver;
    end();
}

unsigned answers_start_ns(void)
{
    return header->start_ns < UINT32_MAX ? header->start_ns : UINT32_MAX;
}

bool answers_are_fresh(void)
{
    uint64_t age_ns = (uint64_t)true_clock_ns(CLOCK_BOOTTIME) - header->learned_boot_ns;
    return age_ns < (uint64_t)settings.snapshot_age_ns &&
           snapshot_is_fresh(&snapshot, settings.snapshot_age_ns);
}

static const struct snapshot_entry *find(enum function function, const struct query *query)
{
    uint32_t hash = snapshot_hash_of(function);
    const struct snapshot_entry *entry = NULL;
    while ((entry = snapshot_next(&snapshot, entry)) &&
           (entry->function != hash || entry->device != query->key.device ||
            entry->variant != query->key.variant))
        ;
    return entry;
}

const struct snapshot_entry *answers_find(enum function function, const struct query *query)
{
    if (!begin())
        return NULL;
    const struct snapshot_entry *entry = find(function, query);
    end();
    bool fits = entry && (query->packed_size ? entry->size == query->packed_size
                                             : entry->size <= query->capacity);
    return fits ? entry : NULL;
}

void answers_give(const struct snapshot_entry *answer, const struct query *query)
{
    size_t at = 0;
    if (query->packed_size)
        FOR_EACH_PARAMETER(unpack_number, query, (const char *)answer->bytes, &at);
    else
        memcpy(query->buffer, answer->bytes, answer->size);
}

/* A copy is written, so that other threads can go on asking. If one is writing already, these
 * answers wait for the next time. */
void answers_save(void)
{
    static union snapshot copy;
    if (!begin_with(DISK_LOCK, lock_try))
        return;
    bool is_due = false;
    if (begin()) {
        is_due = may_save && !is_discarded && saved != added;
        if (is_due)
            memcpy(&copy, &snapshot, header->size);
        saved = is_due ? added : saved;
        end();
    }
    if (is_due) {
        copy.header.checksum = snapshot_checksum(&copy);
        disk_write(&copy);
    }
    end_with(DISK_LOCK);
}

/* A process may end with _exit. So the first few answers are saved at once, and later ones each
 * time that their number has doubled. */
void answers_add(enum function function, const struct query *query, const struct reading *reading)
{
    enum { SAVED_AT_ONCE = 16 };
    if (!begin())
        return;
    bool is_due = false;
    size_t size = snapshot_entry_size(reading->size);
    if (size <= sizeof snapshot - header->size && !find(function, query)) {
        struct snapshot_entry *entry = memset(snapshot.bytes + header->size, 0, size);
        *entry = (struct snapshot_entry){snapshot_hash_of(function), reading->size,
                                         query->key.device, query->key.variant};
        memcpy(entry->bytes, reading->bytes ?: &reading->number, reading->size);
        header->size += size;
        is_due = ++added <= SAVED_AT_ONCE || added >= 2 * saved;
    }
    end();
    if (is_due)
        answers_save();
}

bool answers_discard(void)
{
    if (atomic_exchange(&is_discarded, true))
        return false;
    if (begin_with(DISK_LOCK, lock_take)) {
        disk_remove(header->fingerprint);
        end_with(DISK_LOCK);
    }
    return true;
}
