#include "output/data.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

json_t *json_fields(const struct field *fields, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, fields[i].name, fields[i].value);
    return object;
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

void write_data(const struct output *output, json_t *document, const char *array,
                const char *columns)
{
    if (output->format == JSON) {
        json_dumpf(document, output->file,
                   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
        fputc('\n', output->file);
    } else {
        fprintf(output->file, "%s\n", columns);
        const json_t *lines = json_object_get(document, array);
        for (size_t i = 0; i < json_array_size(lines); i++)
            write_csv_line(output->file, json_array_get(lines, i), format("%s", columns));
    }
    json_decref(document);
}
