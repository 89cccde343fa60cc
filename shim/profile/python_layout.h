/* Where each version of CPython keeps what a stack is made of. tests/python/layout.c checks it
 * against the versions' own headers. */
#pragma once

#include "base/base.h"

/* Offsets and sizes are in bytes. An offset of 0 marks an optional field as absent. */
struct python_layout {
    unsigned minor; /* 12 for Python 3.12 */
    struct {
        unsigned cframe; /* optional: the struct that has `frame`, in place of the thread state */
        unsigned frame;
    } thread;
    struct {
        unsigned previous, code;
        unsigned instruction; /* an index up to 3.10, and then a pointer */
        unsigned owner;       /* optional */
        unsigned copy_index;  /* optional: which of the code's `copies` it runs */
    } frame;
    struct {
        unsigned file, name, first_line, line_table;
        unsigned instructions; /* from 3.11 */
        unsigned copies;       /* optional: the array of each thread's instructions */
    } code;
    struct {
        unsigned length, state, kind_shift, ascii_size, compact_size;
    } string;
    struct {
        unsigned size, data;
    } bytes;
    unsigned object_type, type_name;
};

enum {
    PYTHON_ENTRY_OWNER = 3, /* from this owner up, a frame only marks a call from C */
    PYTHON_TAG_BITS = 3,    /* in a frame's pointer to its code */
    PYTHON_FIRST_COPY = 8,  /* the offset of the pointers in the array of copies */
};

/* A string's state, shifted right by `kind_shift`. The kind is the size of a character. */
enum { PYTHON_KIND = 7, PYTHON_COMPACT = 8, PYTHON_ASCII = 16 };

/* `version` is as PY_VERSION_HEX, and `runtime` is _PyRuntime. Fails if the version is unknown. */
bool python_layout_of(unsigned long version, const void *runtime, struct python_layout *layout);
