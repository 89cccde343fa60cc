/* The slots in which the loader puts the addresses of the functions that an object uses. */
#pragma once

#include "objects.h"

struct import {
    const struct object *object;
    const char *name, *version;
    void **slot;
    void *value; /* what the slot has now; NULL before relocation, or if it is weak and undefined */
    enum {
        IMPORT_LAZY,    /* a call that is not bound yet: the value is a stub in the object's PLT */
        IMPORT_CALL,    /* a call through the PLT */
        IMPORT_ADDRESS, /* a call without the PLT, or an address that the object may copy */
        IMPORT_DATA,    /* a variable's first value */
    } form;
    uintptr_t ticket; /* of a lazy one: what its stub expects in a register, see call_plt_stub */
};

struct import_filter {
    bool (*wants)(const char *name);
    /* An object's imports of its own functions are looked for only if it defines a name that has
     * one of these values of name_hash. */
    const uint32_t *hashes;
    size_t hash_count;
};

/* Visits each wanted import, until `visit` returns false. Returns whether it never did. */
typedef bool import_visitor(const struct import *import, void *argument);
bool imports_each(const struct object *object, const struct import_filter *filter,
                  import_visitor *visit, void *argument);

/* Whether the loader has copied the variable, to the program or to a thread's storage. Then a
 * change of the slot comes too late. */
bool import_was_copied(const struct import *import);
