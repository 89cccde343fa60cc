#include "output/data.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

json_t *with_fields(json_t *object, const struct field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, fields[i].name, fields[i].value);
    return object;
}

json_t *json_fields(const struct field *fields, size_t count)
{
    return with_fields(json_object(), fields, count);
}

json_t *json_text(const char *text)
{
    return text && *text ? json_string(as_utf8(text)) : json_null();
}

json_t *json_whole(double number)
{
    return json_integer(whole(number));
}

json_t *json_count(uint64_t count)
{
    return json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count);
}

json_t *json_optional(json_int_t number)
{
    return number < 0 ? json_null() : json_integer(number);
}

static void write_csv_text(FILE *file, const char *text)
{
    text = printable(text, "");
    bool quoted = strpbrk(text, ",\";");
    fputs(quoted ? "\"" : "", file);
    /* A spreadsheet would run these as formulas. */
    if (strspn(text + strspn(text, " "), "=+-@"))
        fputc('\'', file);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputs(quoted ? "\"" : "", file);
}

static void write_csv_line(FILE *file, const json_t *object, char *columns)
{
    while (columns) {
        const json_t *value = json_object_get(object, strsep(&columns, ","));
        if (json_is_string(value))
            write_csv_text(file, json_string_value(value));
        else if (value && !json_is_null(value))
            json_dumpf(value, file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        fputc(columns ? ',' : '\n', file);
    }
}

static void write_json(FILE *file, const json_t *value, int indent)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_INDENT(2) | JSON_ENSURE_ASCII |
                                       JSON_REAL_PRECISION(6));
    if (!text)
        fail("out of memory");
    for (char *rest = text; rest;) {
        fputs(strsep(&rest, "\n"), file);
        if (rest)
            fprintf(file, "\n%*s", indent, "");
    }
    free(text);
}

/* As lines of CSV if there are `columns`. */
static void write_items(FILE *file, const struct long_array *array, const char *columns)
{
    for (void *const *item = array->items; *item; item++) {
        const void *mark = mark_memory();
        json_t *object = array->make(*item, array->context);
        if (columns) {
            write_csv_line(file, object, format("%s", columns));
        } else {
            fputs(item == array->items ? "[\n    " : ",\n    ", file);
            write_json(file, object, 4);
        }
        json_decref(object);
        release_memory_since(mark);
    }
    fputs(columns ? "" : "\n  ]", file);
}

static bool fills(const struct long_array *filling, const char *name)
{
    return filling && filling->items[0] && strcmp(filling->name, name) == 0;
}

static void write_document(FILE *file, json_t *document, const struct long_array *filling)
{
    const char *name, *before = "{";
    json_t *value;
    json_object_foreach (document, name, value) {
        fprintf(file, "%s\n  \"%s\": ", before, name);
        if (fills(filling, name))
            write_items(file, filling, NULL);
        else
            write_json(file, value, 2);
        before = ",";
    }
    fputs("\n}\n", file);
}

void write_long_data(const struct output *output, json_t *document,
                     const struct long_array *filling, const char *array, const char *columns)
{
    if (output->format != CSV) {
        write_document(output->file, document, filling);
    } else {
        fprintf(output->file, "%s\n", columns);
        const json_t *lines = json_object_get(document, array);
        for (size_t i = 0; i < json_array_size(lines); i++)
            write_csv_line(output->file, json_array_get(lines, i), format("%s", columns));
        if (fills(filling, array))
            write_items(output->file, filling, columns);
    }
    json_decref(document);
}

void write_data(const struct output *output, json_t *document, const char *array,
                const char *columns)
{
    write_long_data(output, document, NULL, array, columns);
}
