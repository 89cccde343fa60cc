/* A snapshot's file: what one process learned of the GPUs, for later ones with the same
 * fingerprint.
 *
 * It is a header and then entries, in the machine's byte order. It lives for minutes, so a file of
 * any other version is not migrated but replaced. */
#pragma once

#include "settings.h"

#define SNAPSHOT_MAGIC "PRPCSNAP"
#define SNAPSHOT_PREFIX "propcache-"
#define SNAPSHOT_SUFFIX ".snapshot"

enum { SNAPSHOT_VERSION = 2, SNAPSHOT_LARGEST = 64 * 1024 };

struct snapshot_header {
    char magic[8];
    uint64_t checksum; /* of all that follows it */
    uint32_t version, size;
    uint64_t fingerprint;
    int64_t learned_ns;       /* the real time of the oldest answer */
    int64_t learned_boot_ns;  /* the same, by a clock that cannot be set or frozen */
    uint64_t driver_identity; /* of the file at `driver` */
    uint64_t start_ns;        /* what starting the driver took */
    char driver[1024];
    char asked[256], visible[128]; /* for people: the library that answered; CUDA_VISIBLE_DEVICES */
};

struct snapshot_entry {
    uint32_t function; /* the hash of its name */
    uint32_t size;
    uint64_t device, variant; /* as in the store's key */
    unsigned char bytes[];    /* padded to a multiple of 8 */
};

union snapshot {
    struct snapshot_header header;
    unsigned char bytes[SNAPSHOT_LARGEST];
};

/* A loop belongs to the ordinary cache, whose hits are faster. */
enum { SNAPSHOT_MOST_ANSWERS = 2000 };

/* For a function of CUDA's driver or runtime. */
static inline bool snapshot_can_store(enum function function)
{
    return function_rows[function].lifetime != UNKEPT || function_rows[function].flags & STORED;
}

uint32_t snapshot_hash_of(enum function function);
size_t snapshot_entry_size(size_t answer_size);
uint64_t snapshot_checksum(const union snapshot *snapshot);

/* Reads a file. Returns NULL, or else why it cannot be trusted. */
const char *snapshot_read(const char *path, union snapshot *into);
const char *snapshot_fault(const union snapshot *snapshot, size_t length);

/* The entry after this one, the first for NULL, and NULL at the end. */
const struct snapshot_entry *snapshot_next(const union snapshot *snapshot,
                                           const struct snapshot_entry *entry);

bool snapshot_is_fresh(const union snapshot *snapshot, int64_t longest_ns);

/* The directory that the settings name, or else the user's own. False if its name is too long. */
bool snapshot_directory(const struct settings *settings, char *path, size_t size);

/* Whether this is the name of one of this user's snapshots, or of one that is being written. */
bool snapshot_is_name(const char *name);
