/* The function writes into a buffer filled with one pattern, then into one filled with another.
 * A byte that kept both patterns is not written. */
#include "probe.h"

enum { FIRST_PATTERN = 0xA5, SECOND_PATTERN = 0xDB, NUMBER_PATTERN = -0x5A5A5A5B };
#define NO_LENGTH SIZE_MAX

int probe_ask_anew(const struct query *query, void *out, size_t *length)
{
    bool wanted_new = cache_wants_new;
    cache_wants_new = true;
    int status = query->ask(query, out, length);
    cache_wants_new = wanted_new;
    return status;
}

static void probe_number(const struct query *query, struct probe *probe)
{
    int number = NUMBER_PATTERN;
    probe->status = probe_ask_anew(query, &number, NULL);
    probe->learned = probe->status == 0 ? PROBE_EXACT : PROBE_NOTHING;
    probe->reading.number = number;
    if (probe->status == 0 || number != NUMBER_PATTERN)
        *(int *)query->out = number;
}

/* Where the last changed byte ends. Most of a struct's buffer is untouched, so it goes by words. */
static size_t extent_of_change(const unsigned char *buffer, size_t size, int pattern)
{
    const uint64_t word = pattern * (UINT64_MAX / UINT8_MAX);
    while (size >= sizeof word && memcmp(buffer + size - sizeof word, &word, sizeof word) == 0)
        size -= sizeof word;
    while (size > 0 && buffer[size - 1] == pattern)
        size--;
    return size;
}

/* If the first buffer looks as it did last time, a second would too. */
NOINLINE bool same_as_before(struct value *previous, const unsigned char *first, size_t extent)
{
    if (!previous || extent > previous->size)
        return false;
    unsigned char before[previous->size + 1];
    return value_copy(previous, before) && memcmp(first, before, previous->size) == 0;
}

/* A written byte is the same after both calls, unless the answer changed between them. */
NOINLINE void probe_again(const struct query *query, unsigned char *buffer, size_t extent,
                          size_t *length, struct probe *probe)
{
    unsigned char first[extent + 1];
    memcpy(first, buffer, extent);
    memset(buffer, SECOND_PATTERN, query->capacity);
    probe->status = query->ask(query, buffer, length); /* cheap: its own queries now hit */
    probe->learned = probe->status == 0 ? PROBE_EXACT : PROBE_NOTHING;
    for (size_t at = 0; at < query->capacity && probe->learned != PROBE_NOTHING; at++) {
        unsigned char was = at < extent ? first[at] : FIRST_PATTERN;
        if (was == buffer[at] && at == probe->reading.size)
            probe->reading.size++;
        else if (was == buffer[at])
            probe->learned = PROBE_HOLES;
        else if (was != FIRST_PATTERN || buffer[at] != SECOND_PATTERN)
            probe->learned = PROBE_NOTHING;
    }
}

/* A failed call may have written some of its output all the same. */
static void copy_changed(unsigned char *out, const unsigned char *buffer, size_t size, int pattern)
{
    for (size_t i = 0, extent = extent_of_change(buffer, size, pattern); i < extent; i++)
        if (buffer[i] != pattern)
            out[i] = buffer[i];
}

static void probe_bytes(const struct query *query, struct value *previous, unsigned char *buffer,
                        struct probe *probe)
{
    size_t capacity = query->capacity, length = NO_LENGTH;
    int pattern = FIRST_PATTERN;
    memset(buffer, pattern, capacity);
    probe->status = probe_ask_anew(query, buffer, &length);

    bool was_muted = timing_mute(true);
    size_t extent = probe->status == 0 ? extent_of_change(buffer, capacity, pattern) : 0;
    if (probe->status == 0 && (!capacity || same_as_before(previous, buffer, extent))) {
        probe->learned = PROBE_EXACT;
        probe->reading.size = capacity ? previous->size : 0;
    } else if (probe->status == 0) {
        pattern = SECOND_PATTERN;
        probe_again(query, buffer, extent, &length, probe);
    }
    if (query->length && length != NO_LENGTH)
        *query->length = length;
    probe->reading.number = (int)length;
    probe->reading.bytes = buffer;

    if (probe->status != 0)
        copy_changed(query->out, buffer, capacity, pattern);
    else if (probe->learned != PROBE_EXACT)
        probe->status = query->ask(query, query->out, query->length);
    else if (capacity)
        memcpy(query->out, buffer, probe->reading.size);
    timing_mute(was_muted);
}

void probe_run(const struct query *query, struct value *previous, unsigned char *buffer,
               struct probe *probe)
{
    if (query->kind == VALUE_NUMBER)
        probe_number(query, probe);
    else
        probe_bytes(query, previous, buffer, probe);
}
