#include "profile/reader.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char damaged[] = "it is damaged";

static struct record record;
static const struct record_header *const header = &record.header;

static bool is_text(record_text text)
{
    return text == 0 || text < header->text;
}

static bool is_index_or_none(int32_t index, uint32_t count)
{
    return index == RECORD_NONE || (uint32_t)index < count;
}

static bool header_is_sound(void)
{
    return header->size == sizeof record && header->started_ns >= 0 && header->seen_ns >= 0 &&
           header->rows <= RECORD_ROWS && header->sites <= RECORD_SITES &&
           header->stacks <= RECORD_STACKS && header->modules <= RECORD_MODULES &&
           header->mismatches <= RECORD_MISMATCHES && header->text <= RECORD_TEXT &&
           is_text(header->mode) && is_text(header->host) && is_text(header->command) &&
           is_text(header->run) && is_text(header->job);
}

static bool stack_is_sound(const struct record_stack *stack)
{
    bool sound = stack->depth <= RECORD_FRAMES && stack->python_depth <= RECORD_PYTHON_FRAMES;
    for (uint32_t i = 0; sound && i < stack->depth; i++)
        sound = is_index_or_none(stack->frames[i].module, header->modules);
    for (uint32_t i = 0; sound && i < stack->python_depth; i++)
        sound = is_text(stack->python[i].function) && is_text(stack->python[i].file);
    return sound;
}

static bool tables_are_sound(void)
{
    bool sound = true;
    for (const struct record_row *row = record.rows; row < record.rows + header->rows; row++)
        sound &= is_text(row->function) && is_text(row->attribute);
    for (const struct record_site *site = record.sites; site < record.sites + header->sites; site++)
        sound &= site->row < header->rows && is_index_or_none(site->stack, header->stacks);
    for (uint32_t i = 0; i < header->stacks; i++)
        sound &= stack_is_sound(&record.stacks[i]);
    for (uint32_t i = 0; i < header->modules; i++)
        sound &= is_text(record.modules[i].path) && is_text(record.modules[i].build_id);
    for (uint32_t i = 0; i < header->mismatches; i++) {
        const struct record_mismatch *mismatch = &record.mismatches[i];
        sound &= mismatch->row < header->rows && mismatch->size <= RECORD_EXCERPT &&
                 is_index_or_none(mismatch->stack, header->stacks);
    }
    return sound;
}

/* Copies rather than maps: a file that shrinks under a mapping would kill the command. */
static bool read_part(int file, void *part, size_t size)
{
    return pread(file, part, size, (char *)part - (char *)&record) == (ssize_t)size;
}

#define READ_TABLE(table) read_part(file, record.table, header->table * sizeof *record.table)

/* Returns what is wrong with the file, or NULL. */
static const char *read_file(int file, enum extent extent)
{
    static const char unwritten[sizeof header->magic];
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    record.header = (struct record_header){0};
    ssize_t length = pread(file, &record.header, sizeof *header, 0);
    if (length < 0)
        return strerror(errno);
    if (memcmp(header->magic, unwritten, sizeof unwritten) == 0)
        return "it is empty, or still being made";
    size_t known = (size_t)length < sizeof unwritten ? (size_t)length : sizeof unwritten;
    if (memcmp(header->magic, RECORD_MAGIC, known) != 0)
        return "it is not a propcache record";
    if (header->version > RECORD_VERSION)
        return format("it has version %u, and needs a newer propcache; this one reads version %d",
                      header->version, RECORD_VERSION);
    if (status.st_size < (off_t)sizeof record)
        return format("it is truncated: %s of %s", grouped(status.st_size),
                      counted(sizeof record, "byte"));
    if (header->version != RECORD_VERSION || !header_is_sound() || !READ_TABLE(text))
        return damaged;
    record.text[0] = record.text[header->text ? header->text - 1 : 0] = 0;
    if (extent == HEADER_AND_TEXT)
        return NULL;
    bool sound = READ_TABLE(rows) && READ_TABLE(sites) && READ_TABLE(stacks) &&
                 READ_TABLE(modules) && READ_TABLE(mismatches) && tables_are_sound();
    return sound ? NULL : damaged;
}

const struct record *read_record(const char *path, enum extent extent)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const char *fault = file < 0 ? strerror(errno) : read_file(file, extent);
    /* The header is not copied at one instant, so a growing record's counts can disagree. */
    for (int retry = 0; fault == damaged && retry < 2; retry++)
        fault = read_file(file, extent);
    if (file >= 0)
        close(file);
    if (fault)
        warning("skipping %s: %s", path, fault);
    return fault ? NULL : &record;
}
