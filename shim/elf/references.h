/* An object's references that this library's exports may have taken from a rightful owner.
 *
 * The loader matches names alone. So it also gives an export to a reference to a variable, to a
 * weak reference that nothing else would satisfy, and to a library's reference to itself. */
#pragma once

#include "objects.h"

struct reference {
    enum { CALL, ADDRESS, COPY } kind; /* the last is the program's copy of a variable */
    const char *name, *version;
    bool is_own, is_weak; /* the object defines the name; or it can do without it */
    void *place;
    size_t size;
    intptr_t addend;
};

/* Goes through an object's references. Start it with the two addresses, and zeros. */
struct reference_scan {
    const void *exports_start, *exports_end;
    size_t next;
    struct reference found;
};

/* Finds the next one. Ordinary imports of functions are passed over. */
bool reference_find(const struct object *object, struct reference_scan *scan);
