/* A libFuzzer target: reads a record, and reports it in every format.
 *
 * A record is mostly empty, so the input is a packed one: the header after the first fields that
 * must be right, then only the used part of each table. An input of odd length is the file itself.
 */
#include "output/report.h"
#include "profile/reader.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int file;
static const uint8_t *input, *input_end;

static size_t take(size_t wanted)
{
    size_t size = wanted < (size_t)(input_end - input) ? wanted : (size_t)(input_end - input);
    input += size;
    return size;
}

static void put(const void *bytes, size_t size, size_t offset)
{
    ssize_t written = pwrite(file, bytes, size, (off_t)offset);
    assert(written == (ssize_t)size);
}

static void unpack_table(size_t offset, size_t size)
{
    const uint8_t *start = input;
    put(start, take(size), offset);
}

static void unpack(void)
{
    struct record_header header = {.version = RECORD_VERSION, .size = sizeof(struct record)};
    size_t fixed = offsetof(struct record_header, started_ns);
    const uint8_t *start = input;
    memcpy(header.magic, RECORD_MAGIC, sizeof header.magic);
    memcpy((char *)&header + fixed, start, take(sizeof header - fixed));
    put(&header, sizeof header, 0);
    put("", 1, sizeof(struct record) - 1);
#define UNPACK(table) \
    unpack_table(offsetof(struct record, table), header.table * sizeof *((struct record *)0)->table)
    UNPACK(rows), UNPACK(sites), UNPACK(stacks), UNPACK(modules), UNPACK(mismatches), UNPACK(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    file = memfd_create("record", 0);
    input = data;
    input_end = data + size;
    if (size % 2)
        put(data, size, 0);
    else
        unpack();

    const char *path = format("/proc/self/fd/%d", file);
    const struct record *record = read_record(path, WHOLE_RECORD);
    if (record) {
        struct profile profile = {.tracer.folds = true, .why_empty = ""};
        profile_add(&profile, record, path);
        profile_add(&profile, record, path);
        profile_finish(&profile, 0);
        for (enum format kind = TABLE; kind <= FOLDED; kind++) {
            struct output output = {fopen("/dev/null", "w"), "/dev/null", kind, true};
            write_report(&output, &profile, 0.02);
        }
    }
    close(file);
    release_memory();
    return 0;
}
