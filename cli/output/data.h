/* Output for programs: a JSON document, or one of its arrays as CSV. */
#pragma once

#include "output/output.h"

#include <jansson.h>
#include <stdint.h>

enum { JSON_VERSION = 1 };

struct field {
    const char *name;
    json_t *value;
};

json_t *json_fields(const struct field *fields, size_t count);
json_t *with_fields(json_t *object, const struct field *fields, size_t count);
json_t *json_text(const char *text); /* any bytes; null for NULL or "" */
json_t *json_whole(double number);
json_t *json_count(uint64_t count);
json_t *json_optional(json_int_t number); /* null if negative */

/* Writes and frees the document. CSV has a line for each object in `array`, and the `columns`
 * (separated by commas) as its heading. */
void write_data(const struct output *output, json_t *document, const char *array,
                const char *columns);

/* An array that would take too much memory as a whole. Each object is made as it is written, and
 * what `make` allocates is then freed. */
struct long_array {
    const char *name;   /* of the empty array in the document that it fills */
    void *const *items; /* NULL-terminated */
    json_t *(*make)(const void *item, const void *context);
    const void *context;
};

void write_long_data(const struct output *output, json_t *document,
                     const struct long_array *filling, const char *array, const char *columns);
