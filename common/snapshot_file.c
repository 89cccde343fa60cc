/* System calls are made directly, because libc's wrappers are cancellation points. */
#include "snapshot_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* FNV-1a. A change of any one byte changes it. */
static uint64_t hash_of(const void *bytes, size_t size)
{
    uint64_t hash = 0xCBF29CE484222325U;
    for (const unsigned char *at = bytes; size-- > 0; at++)
        hash = (hash ^ *at) * 0x100000001B3U;
    return hash;
}

uint32_t snapshot_hash_of(enum function function)
{
    return hash_of(function_name(function), strlen(function_name(function)));
}

size_t snapshot_entry_size(size_t answer_size)
{
    return (sizeof(struct snapshot_entry) + answer_size + 7) & -(size_t)8;
}

uint64_t snapshot_checksum(const union snapshot *snapshot)
{
    size_t from = offsetof(struct snapshot_header, version);
    return hash_of(snapshot->bytes + from, snapshot->header.size - from);
}

static bool entries_fit(const union snapshot *snapshot)
{
    size_t at = sizeof snapshot->header, end = snapshot->header.size;
    while (at + sizeof(struct snapshot_entry) <= end)
        at += snapshot_entry_size(((const struct snapshot_entry *)(snapshot->bytes + at))->size);
    return at == end;
}

#define IS_TEXT(field) memchr(field, '\0', sizeof(field))

const char *snapshot_fault(const union snapshot *snapshot, size_t length)
{
    const struct snapshot_header *header = &snapshot->header;
    if (length < offsetof(struct snapshot_header, fingerprint) ||
        memcmp(header->magic, SNAPSHOT_MAGIC, sizeof header->magic) != 0)
        return "not a snapshot";
    if (header->version != SNAPSHOT_VERSION)
        return "of another version";
    bool is_sound = length >= sizeof *header && header->size == length &&
                    header->checksum == snapshot_checksum(snapshot) && entries_fit(snapshot) &&
                    header->learned_ns >= 0 && IS_TEXT(header->driver) && IS_TEXT(header->asked) &&
                    IS_TEXT(header->visible);
    return is_sound ? NULL : "damaged";
}

const char *snapshot_read(const char *path, union snapshot *into)
{
    long file = syscall(SYS_openat, AT_FDCWD, path, O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return "unreadable";
    struct stat status = {0};
    bool is_private = syscall(SYS_fstat, file, &status) == 0 && S_ISREG(status.st_mode) &&
                      status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
    long length = is_private ? syscall(SYS_read, file, into, sizeof *into) : 0;
    syscall(SYS_close, file);
    if (!is_private)
        return "not this user's alone";
    return length == status.st_size ? snapshot_fault(into, length) : "damaged";
}

const struct snapshot_entry *snapshot_next(const union snapshot *snapshot,
                                           const struct snapshot_entry *entry)
{
    const unsigned char *next =
        entry ? (const unsigned char *)entry + snapshot_entry_size(entry->size)
              : snapshot->bytes + sizeof snapshot->header;
    return next < snapshot->bytes + snapshot->header.size ? (const void *)next : NULL;
}

bool snapshot_is_fresh(const union snapshot *snapshot, int64_t longest_ns)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t age_ns = now.tv_sec * 1000000000 + now.tv_nsec - snapshot->header.learned_ns;
    return age_ns >= 0 && age_ns < longest_ns;
}

/* TMPDIR is not used, because schedulers and test runners give each job another. */
bool snapshot_directory(const struct settings *settings, char *path, size_t size)
{
    const char *runtime = secure_getenv("XDG_RUNTIME_DIR");
    int length;
    if (settings->snapshot_directory.start)
        return settings_path(settings->snapshot_directory, path, size);
    if (runtime && *runtime == '/' && access(runtime, W_OK) == 0)
        length = snprintf(path, size, "%s/propcache", runtime);
    else
        length = snprintf(path, size, "/tmp/propcache-snapshots-%u", geteuid());
    return (size_t)length < size;
}

bool snapshot_is_name(const char *name)
{
    char start[32];
    int length = snprintf(start, sizeof start, SNAPSHOT_PREFIX "%u-", geteuid());
    if (strncmp(name, start, length) != 0)
        return false;
    name += length;
    return strcmp(name + strspn(name, "0123456789abcdef-"), SNAPSHOT_SUFFIX) == 0;
}
