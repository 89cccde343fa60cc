/* What a call asks about, read by its row. Inlined where the row is a constant, little remains. */
#pragma once

#include "engine/query.h"
#include "record/timing.h"

int subject_device_number(const struct subject *subject);

INLINE void read_subject(struct subject *subject, unsigned index, const struct row *row,
                         const word *arguments)
{
    const struct parameter *parameter = &row->parameters[index];
    bool is_handle = parameter->size == sizeof(word);
    if (parameter->role == IS_DEVICE && subject->device == NO_DEVICE) {
        subject->device = is_handle ? arguments[index] : (uint32_t)arguments[index];
        subject->number_of_handle = is_handle ? subject_device_number : NULL;
    } else if (parameter->role == IS_KEY && !subject->key) {
        subject->attribute = arguments[index];
        subject->key = parameter;
    }
}

INLINE struct subject subject_by_row(const struct row *row, enum function function, void *real,
                                     const word *arguments)
{
    struct subject subject = {function, .real = real, .device = NO_DEVICE};
    FOR_EACH_PARAMETER(read_subject, &subject, row, arguments);
    return subject;
}
