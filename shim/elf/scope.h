/* Which definition a linked call would have reached if this library were not there. */
#pragma once

#include "objects.h"

struct resolution {
    void *real;     /* or NULL */
    bool permanent; /* loaded with the program: it serves every caller, and is never unloaded */
};

/* `caller` is a return address, or NULL. With a `library`, only that one is searched. */
struct resolution scope_resolve(const void *caller, const char *name, const char *version,
                                const char *library);

/* What the loader would have given to a reference of an object that it has just relocated: a
 * function, a variable or NULL. In doubt, any definition is taken to be in the object's scope.
 * It may ask the loader, so the list of objects must not be held. */
struct first_binding {
    void *address;
    bool is_variable;
    bool has_global_rival; /* another object's definition comes first in the global scope */
};
struct first_binding scope_bind(const struct object *object, const char *name, const char *version);

/* The next definition after this library's own, in the order of loading. */
void *scope_next(const char *name);

/* Whether dlsym(RTLD_DEFAULT, name) finds and pins the same for this library as for the caller.
 * The name must be a constant: the outcome is remembered by its address. */
bool scope_is_shared(const void *caller, const char *name);
