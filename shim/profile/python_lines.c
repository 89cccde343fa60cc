#include "python_lines.h"

struct table {
    struct python_memory *memory;
    uintptr_t object;
    size_t at, end;
};

static bool has_more(const struct table *table)
{
    return table->at < table->end && !table->memory->failed;
}

INLINE uint8_t next_byte(struct table *table)
{
    return has_more(table) ? python_read(table->memory, table->object, table->at++, 1) : 0;
}

/* Pairs: the bytes to the start of the next line, and the change of line there. */
static int64_t line_in_3_9(struct table *table, int64_t line, int64_t instruction)
{
    while (has_more(table) && (instruction -= next_byte(table)) >= 0)
        line += (int8_t)next_byte(table);
    return line;
}

/* Pairs: the bytes of a range of instructions, and the change of line at its start. */
static int64_t line_in_3_10(struct table *table, int64_t line, int64_t instruction)
{
    enum { NO_LINE = -128 };
    while (has_more(table)) {
        instruction -= next_byte(table);
        int8_t change = (int8_t)next_byte(table);
        line += change == NO_LINE ? 0 : change;
        if (instruction < 0)
            return change == NO_LINE ? 0 : line;
    }
    return 0;
}

/* Six bits a byte, the lowest first. The lowest bit of the whole is the sign. */
static int64_t next_signed(struct table *table)
{
    enum { BITS = 6, MORE = 1 << BITS };
    int64_t number = 0;
    for (unsigned shift = 0, byte = MORE; byte & MORE && shift < 32; shift += BITS) {
        byte = next_byte(table);
        number |= (int64_t)(byte % MORE) << shift;
    }
    return number & 1 ? -(number >> 1) : number >> 1;
}

/* An entry starts with the byte 1ffffnnn: its form, and n + 1 instructions of two bytes. The bytes
 * that follow it have the top bit clear, and all but a change of line are columns. */
static int64_t line_from_3_11(struct table *table, int64_t line, int64_t instruction)
{
    enum { STARTS_ENTRY = 0x80, SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, NO_LINE = 15 };
    while (has_more(table)) {
        uint8_t byte = next_byte(table);
        if (!(byte & STARTS_ENTRY))
            continue;
        unsigned form = byte >> 3 & 0xF;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += next_signed(table);
        else if (form > SAME_LINE && form != NO_LINE)
            line += form - SAME_LINE;
        instruction -= 2 * ((byte & 7) + 1);
        if (instruction < 0)
            return form == NO_LINE ? 0 : line;
    }
    return 0;
}

unsigned python_line(struct python_memory *memory, const struct python_layout *layout,
                     uintptr_t line_table, int first_line, int64_t instruction)
{
    enum { LONGEST_TABLE = 1 << 24 }; /* bounds the time that a freed object can take */
    if (instruction < 0)              /* the frame has not started, and from 3.11 Python hides it */
        return layout->minor < 11 ? first_line : 0;
    size_t size = python_word(memory, line_table, layout->bytes.size);
    memory->failed |= size > LONGEST_TABLE;
    struct table table = {memory, line_table, layout->bytes.data, layout->bytes.data + size};
    int64_t line = layout->minor == 9    ? line_in_3_9(&table, first_line, instruction)
                   : layout->minor == 10 ? line_in_3_10(&table, first_line, instruction)
                                         : line_from_3_11(&table, first_line, instruction);
    return line > 0 ? line : 0;
}
