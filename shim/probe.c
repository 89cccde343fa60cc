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

/* If the first buffer looks as it did last time, a second would too. */
static bool same_as_before(struct value *previous, const unsigned char *first, unsigned char *spare,
                           size_t capacity)
{
    memset(spare, FIRST_PATTERN, capacity);
    return previous && value_copy(previous, spare) && memcmp(first, spare, capacity) == 0;
}

/* A written byte is the same in both buffers, unless the answer changed between the calls. */
static void compare_buffers(const unsigned char *first, const unsigned char *second,
                            size_t capacity, struct probe *probe)
{
    size_t at = 0;
    while (at < capacity && first[at] == second[at])
        at++;
    probe->reading.size = at;
    probe->learned = PROBE_EXACT;
    for (; at < capacity && probe->learned != PROBE_NOTHING; at++)
        if (first[at] == second[at])
            probe->learned = PROBE_HOLES;
        else if (first[at] != FIRST_PATTERN || second[at] != SECOND_PATTERN)
            probe->learned = PROBE_NOTHING;
}

/* A failed call may have written some of its output all the same. */
static void copy_changed(unsigned char *out, const unsigned char *buffer, size_t size, int pattern)
{
    for (size_t i = 0; i < size; i++)
        if (buffer[i] != pattern)
            out[i] = buffer[i];
}

static void probe_bytes(const struct query *query, struct value *previous, unsigned char *buffer,
                        unsigned char *spare, struct probe *probe)
{
    size_t capacity = query->capacity, length = NO_LENGTH;
    int pattern = FIRST_PATTERN;
    memset(buffer, pattern, capacity);
    probe->status = probe_ask_anew(query, buffer, &length);

    bool was_muted = timing_mute(true);
    if (probe->status == 0 && (!capacity || same_as_before(previous, buffer, spare, capacity))) {
        probe->learned = PROBE_EXACT;
        probe->reading.size = capacity ? previous->size : 0;
    } else if (probe->status == 0) {
        memcpy(spare, buffer, capacity);
        memset(buffer, pattern = SECOND_PATTERN, capacity);
        probe->status = query->ask(query, buffer, &length); /* cheap: its own queries now hit */
        if (probe->status == 0)
            compare_buffers(spare, buffer, capacity, probe);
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
               unsigned char *spare, struct probe *probe)
{
    if (query->kind == VALUE_NUMBER)
        probe_number(query, probe);
    else
        probe_bytes(query, previous, buffer, spare, probe);
}
