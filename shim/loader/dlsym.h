/* Intercepts dlsym, and reaches the real one. */
#pragma once

#include "functions.h"

/* dlsym_entry.S jumps to `next`, with `handle` and the name as its arguments. */
struct dlsym_route {
    void *(*next)(void *handle, const char *name);
    void *handle;
};
struct dlsym_route dlsym_route(void *handle, const char *name, const void *caller);

/* FUNCTION_COUNT if the name is not in the table. */
enum function function_named(const char *name);

/* The function that comes after our dlsym or dlclose. */
void *next_definition(const char *name);

/* libc's dlsym(RTLD_NEXT, name), or with a version its dlvsym. A failure leaves no dlerror. */
void *libc_find_next(const char *name, const char *version);
