#include "profile/decoding.h"

#include "base/memory.h"
#include "base/text.h"

#include <unistd.h>

const char record_is_damaged[] = "it is damaged";

const char *record_is_truncated(uint64_t size, uint64_t whole_size)
{
    return format("it is truncated: %s of %s", grouped(size), counted(whole_size, "byte"));
}

void *decoding_buffer(struct decoding *decoding, enum record_entry_kind kind, size_t size)
{
    struct buffer *buffer = &decoding->buffers[kind];
    if (size >= buffer->capacity) { /* one byte is spare, to end the last string */
        buffer->capacity = size + size / 2 + 1;
        if (!(buffer->bytes = realloc(buffer->bytes, buffer->capacity)))
            fail("out of memory");
    }
    return buffer->bytes;
}

bool decoding_read(struct decoding *decoding, enum record_entry_kind kind, uint64_t offset,
                   size_t size)
{
    void *bytes = decoding_buffer(decoding, kind, size);
    return pread(decoding->file, bytes, size, (off_t)offset) == (ssize_t)size;
}
