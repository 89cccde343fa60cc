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
    probe->exact = probe->status == 0;
    probe->reading.number = number;
    if (probe->exact || number != NUMBER_PATTERN)
        *(int *)query->out = number;
}

/* If the first buffer looks as it did last time, a second would too. */
static bool same_as_before(struct value *previous, const unsigned char *first, unsigned char *spare,
                           size_t capacity)
{
    memset(spare, FIRST_PATTERN, capacity);
    return previous && value_copy(previous, spare) && memcmp(first, spare, capacity) == 0;
}

/* The size of what the second call wrote, if that is one run from the start. It is not if there
 * are holes, or if the first call, whose value may have been another, leaves a byte in doubt. */
static bool written_run(const unsigned char *first, const unsigned char *second, size_t capacity,
                        size_t *size)
{
    size_t at = 0;
    while (at < capacity && (second[at] != SECOND_PATTERN || first[at] == SECOND_PATTERN))
        at++;
    *size = at;
    while (at < capacity && second[at] == SECOND_PATTERN && first[at] == FIRST_PATTERN)
        at++;
    return at == capacity;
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
    size_t capacity = query->capacity, length = NO_LENGTH, size = previous ? previous->size : 0;
    int pattern = FIRST_PATTERN;
    memset(buffer, pattern, capacity);
    probe->status = probe_ask_anew(query, buffer, &length);
    probe->exact = probe->status == 0;

    if (probe->exact && capacity && !same_as_before(previous, buffer, spare, capacity)) {
        memcpy(spare, buffer, capacity);
        pattern = SECOND_PATTERN;
        memset(buffer, pattern, capacity);
        bool was_muted = timing_mute(true);
        probe->status = query->ask(query, buffer, &length); /* cheap: its own queries now hit */
        probe->exact = probe->status == 0 && written_run(spare, buffer, capacity, &size);
        bool in_doubt = probe->status == 0 && !probe->exact;
        if (in_doubt)
            probe->status = query->ask(query, query->out, query->length);
        timing_mute(was_muted);
        if (in_doubt)
            return;
    }

    if (!probe->exact)
        copy_changed(query->out, buffer, capacity, pattern);
    else if (size)
        memcpy(query->out, buffer, size);
    if (query->length && length != NO_LENGTH)
        *query->length = length;
    probe->reading.number = (int)length;
    probe->reading.bytes = buffer;
    probe->reading.size = size;
}

void probe_run(const struct query *query, struct value *previous, unsigned char *buffer,
               unsigned char *spare, struct probe *probe)
{
    if (query->kind == VALUE_NUMBER)
        probe_number(query, probe);
    else
        probe_bytes(query, previous, buffer, spare, probe);
}
