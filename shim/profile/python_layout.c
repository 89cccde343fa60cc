#include "python_layout.h"

#include <string.h>

enum { FIRST_FIXED = 9, FIRST_PUBLISHED = 13 };

#define OBJECTS(ascii, compact)          \
    .string = {.length = 16,             \
               .state = 32,              \
               .kind_shift = 2,          \
               .ascii_size = ascii,      \
               .compact_size = compact}, \
    .bytes = {.size = 16, .data = 32}, .object_type = 8, .type_name = 24

/* A minor version keeps its layout in all its releases, debug builds included. */
static const struct python_layout fixed[] = {
    {.minor = 9,
     .thread = {.frame = 24},
     .frame = {.previous = 24, .code = 32, .instruction = 104},
     .code = {.file = 104, .name = 112, .first_line = 40, .line_table = 120},
     OBJECTS(48, 72)},
    {.minor = 10,
     .thread = {.frame = 24},
     .frame = {.previous = 24, .code = 32, .instruction = 96},
     .code = {.file = 104, .name = 112, .first_line = 40, .line_table = 120},
     OBJECTS(48, 72)},
    {.minor = 11,
     .thread = {.cframe = 56, .frame = 8},
     .frame = {.previous = 48, .code = 32, .instruction = 56},
     .code = {.file = 112, .name = 120, .first_line = 72, .line_table = 136, .instructions = 184},
     OBJECTS(48, 72)},
    {.minor = 12,
     .thread = {.cframe = 56, .frame = 0},
     .frame = {.previous = 8, .code = 0, .instruction = 56, .owner = 70},
     .code = {.file = 112, .name = 120, .first_line = 68, .line_table = 136, .instructions = 192},
     OBJECTS(40, 56)},
};

/* From 3.13, _PyRuntime starts with a table of offsets. It has a section for each struct, which
 * starts at these words in each version. */
static const struct sections {
    uint8_t thread, frame, code, object, type, bytes, string;
} published[] = {
    [13 - FIRST_PUBLISHED] = {19, 28, 34, 44, 46, 64, 67},
    [14 - FIRST_PUBLISHED] = {22, 31, 39, 50, 52, 74, 77},
    [15 - FIRST_PUBLISHED] = {22, 39, 47, 58, 60, 86, 89},
};

static bool read_published(unsigned minor, const uint64_t *table, struct python_layout *layout)
{
    enum { FREE_THREADED = 2 };
    if (memcmp(table, "xdebugpy", sizeof *table) != 0)
        return false;
    const struct sections *at = &published[minor - FIRST_PUBLISHED];
    const uint64_t *frame = table + at->frame, *code = table + at->code;
    const uint64_t *bytes = table + at->bytes, *string = table + at->string;
    bool free_threaded_3_14 = table[FREE_THREADED] && minor >= 14;
    *layout = (struct python_layout){
        .minor = minor,
        .thread.frame = table[at->thread + 4],
        .frame.previous = frame[1],
        .frame.code = frame[2],
        .frame.instruction = frame[3],
        .frame.owner = frame[5],
        .frame.copy_index = free_threaded_3_14 ? frame[7] : 0,
        .code.file = code[1],
        .code.name = code[2],
        .code.line_table = code[4],
        .code.first_line = code[5],
        .code.instructions = code[9],
        .code.copies = free_threaded_3_14 ? code[10] : 0,
        .string.state = string[1],
        .string.length = string[2],
        .string.ascii_size = string[3],
        .string.compact_size = string[3] + 2 * sizeof(void *),
        .string.kind_shift = free_threaded_3_14 ? 8 : 2,
        .bytes.size = bytes[1],
        .bytes.data = bytes[2],
        .object_type = table[at->object + 1],
        .type_name = table[at->type + 1],
    };
    return true;
}

bool python_layout_of(unsigned long version, const void *runtime, struct python_layout *layout)
{
    enum { CANDIDATE = 0xC };
    unsigned major = version >> 24, minor = version >> 16 & 0xFF, level = version >> 4 & 0xF;
    /* The layout changes between alphas and betas. */
    if (major != 3 || level < CANDIDATE || minor < FIRST_FIXED ||
        minor >= FIRST_PUBLISHED + sizeof published / sizeof *published)
        return false;
    if (minor >= FIRST_PUBLISHED)
        return read_published(minor, runtime, layout);
    *layout = fixed[minor - FIRST_FIXED];
    return true;
}
