/* Whatever a snapshot's file holds, the reader refuses it or stays inside it. */
#include "common/snapshot_file.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static union snapshot snapshot;
    struct snapshot_header *header = &snapshot.header;
    if (size > sizeof snapshot)
        return 0;
    memcpy(&snapshot, data, size);
    snapshot_fault(&snapshot, size);

    /* Again with a good checksum, which a fuzzer would never find. */
    size_t length =
        sizeof *header + size < sizeof snapshot ? sizeof *header + size : sizeof snapshot;
    *header = (struct snapshot_header){SNAPSHOT_MAGIC, .version = SNAPSHOT_VERSION, .size = length};
    memcpy(header + 1, data, length - sizeof *header);
    header->checksum = snapshot_checksum(&snapshot);
    if (snapshot_fault(&snapshot, length))
        return 0;
    for (const struct snapshot_entry *entry = NULL; (entry = snapshot_next(&snapshot, entry));)
        assert((size_t)(entry->bytes - snapshot.bytes) + entry->size <= length);
    size_t changed = size ? data[0] * 7 % length : 0;
    snapshot.bytes[changed] ^= 1;
    assert(snapshot_fault(&snapshot, length));
    return 0;
}
