#include "attributes.h"

#include <stdio.h>

const struct attribute attribute_rows[ATTRIBUTE_ROWS] = {
#define ATTRIBUTE(names, number, lifetime, name) {number, names, lifetime, false, name},
#define TEXT_ATTRIBUTE(names, number, lifetime, name) {number, names, lifetime, true, name},
#define ALIAS(...)
#include "api/attributes.def"
#define ATTRIBUTE(...)
#define TEXT_ATTRIBUTE(...)
#define ALIAS(names, number, name) {number, names, UNKEPT, false, name},
#include "api/attributes.def"
};

enum attribute_index {
#define ATTRIBUTE(names, number, ...) names##_##number,
#define TEXT_ATTRIBUTE ATTRIBUTE
#define ALIAS(...)
#include "api/attributes.def"
};

const struct attribute *attribute_find(enum names names, unsigned number)
{
    switch ((uint64_t)names << 32 | number) {
#define ATTRIBUTE(names, number, ...)      \
    case (uint64_t)names << 32 | (number): \
        return &attribute_rows[names##_##number];
#define TEXT_ATTRIBUTE ATTRIBUTE
#define ALIAS(...)
#include "api/attributes.def"
    default:
        return NULL;
    }
}

unsigned attribute_slot(enum names names, unsigned number)
{
    if (names == CUDA_ATTRIBUTE)
        return number <= CUDA_LAST_ATTRIBUTE ? number : NO_SLOT;
    const struct attribute *attribute = attribute_find(names, number);
    return attribute ? CUDA_LAST_ATTRIBUTE + 1 + (attribute - attribute_rows) : NO_SLOT;
}

enum lifetime attribute_lifetime(enum names names, unsigned number)
{
    const struct attribute *attribute = attribute_find(names, number);
    if (attribute)
        return attribute->lifetime;
    bool is_forwarded =
        names == OPENCL_PARAMETER || (names == CUDA_ATTRIBUTE && number > CUDA_LAST_ATTRIBUTE);
    return is_forwarded ? UNKEPT : LIVE;
}

struct attribute_label attribute_label(enum names names, unsigned number)
{
    struct attribute_label label;
    const struct attribute *attribute = attribute_find(names, number);
    if (attribute)
        snprintf(label.text, sizeof label.text, "%s", attribute->name);
    else if (names == OPENCL_PARAMETER)
        snprintf(label.text, sizeof label.text, "0x%04X", number);
    else
        snprintf(label.text, sizeof label.text, "%d", (int)number);
    return label;
}
