/* The functions that an object takes from others. */
#pragma once

#include "objects.h"

struct import {
    const char *name, *version;
    void **place;
    bool is_call;  /* or else the object has its address, and may have made copies */
    bool is_bound; /* or else the loader will fill the place in at the first call */
};

/* Visits each whose name is wanted, until `visit` returns false. Returns whether it never did. */
bool imports_each(const struct object *object, bool (*is_wanted)(const char *name),
                  bool (*visit)(const struct object *object, const struct import *import));
