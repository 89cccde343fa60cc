/* Writes a record with chosen contents: forge FILE FIELD=VALUE... [TABLE FIELD=VALUE...]...
 *
 * The first fields are the header's. A table's name (row, site, stack, module) adds an entry to it.
 * Numbers may be written as 2e9. */
#include "common/record_format.h"

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define FIELD(table, name, is_text) \
    {#table, #name, offsetof(struct record_##table, name), sizeof ((struct record_##table *)0)->name, is_text}
#define NUMERIC(table, name) FIELD(table, name, false)
#define TEXT(table, name) FIELD(table, name, true)
static const struct field {
    const char *table, *name;
    size_t offset, size;
    bool is_text;
} fields[] = {
    NUMERIC(header, version), NUMERIC(header, started_ns), NUMERIC(header, seen_ns), NUMERIC(header, pid),
    NUMERIC(header, rank), NUMERIC(header, exited), NUMERIC(header, rows), NUMERIC(header, stacks),
    NUMERIC(header, text), TEXT(header, mode), TEXT(header, host), TEXT(header, command),
    TEXT(header, run), TEXT(header, job),
    TEXT(row, function), TEXT(row, attribute), NUMERIC(row, device), NUMERIC(row, flags),
    NUMERIC(row, thread), NUMERIC(row, count), NUMERIC(row, repeats), NUMERIC(row, timed),
    NUMERIC(row, time_ns), NUMERIC(row, saved_ns),
    NUMERIC(site, row), NUMERIC(site, stack), NUMERIC(site, count), NUMERIC(site, time_ns),
    NUMERIC(stack, depth), NUMERIC(stack, frames[0].module), NUMERIC(stack, frames[0].offset),
    NUMERIC(stack, python_depth), TEXT(stack, python[0].function), TEXT(stack, python[0].file),
    NUMERIC(stack, python[0].line),
    TEXT(module, path),
};
// clang-format on

static struct record record = {.header = {.version = RECORD_VERSION,
                                          .size = sizeof record,
                                          .seen_ns = 10000000000,
                                          .rank = RECORD_NONE,
                                          .exited = 1,
                                          .text = 1}};
static struct record_header *const header = &record.header;

static void *add_entry(const char *table)
{
    if (strcmp(table, "row") == 0)
        return &record.rows[header->rows++];
    if (strcmp(table, "site") == 0)
        return &record.sites[header->sites++];
    if (strcmp(table, "stack") == 0)
        return &record.stacks[header->stacks++];
    return strcmp(table, "module") == 0 ? &record.modules[header->modules++] : (void *)header;
}

static void set(char *entry, const char *table, const char *name, const char *value)
{
    const struct field *field = fields;
    while (strcmp(field->table, table) != 0 || strcmp(field->name, name) != 0) {
        field++;
        assert(field < fields + sizeof fields / sizeof *fields);
    }
    int64_t number = field->is_text ? header->text : (int64_t)strtold(value, NULL);
    if (field->is_text)
        header->text += sprintf(record.text + header->text, "%s", value) + 1;
    memcpy(entry + field->offset, &number, field->size);
}

int main(int argc, char **argv)
{
    const char *table = "header";
    void *entry = header;
    memcpy(header->magic, RECORD_MAGIC, sizeof header->magic);
    set(entry, table, "mode", "profile");
    for (int i = 2; i < argc; i++) {
        char *value = argv[i], *name = strsep(&value, "=");
        if (value)
            set(entry, table, name, value);
        else
            entry = add_entry(table = name);
    }
    FILE *file = fopen(argv[1], "w");
    return !file || fwrite(&record, sizeof record, 1, file) != 1 || fclose(file) != 0;
}
