/* What loaded objects define, by the loader's rules for versions. */
#pragma once

#include "objects.h"

/* As a version: the reference has none. */
#define UNVERSIONED NULL

/* The definition that a reference of this name and version would bind to, or NULL. */
void *object_symbol(const struct object *object, const char *name, const char *version);
const ElfW(Sym) * symbol_named(const struct object *object, const char *name, const char *version);

/* The same, in the object that has this address, or in the first that has this name. */
void *symbol_beside(const void *address, const char *name);
void *symbol_in(const char *library, const char *name);

/* The version that the symbol at this index has or asks for. */
const char *symbol_version(const struct object *object, uint32_t symbol);

/* In a library with a GNU hash table, the undefined symbols come first, and end at this index.
 * 0 for any other object. */
uint32_t symbols_undefined_end(const struct object *object);

/* False if the object defines no name that has one of these values of name_hash. */
bool symbols_may_include(const struct object *object, const uint32_t *hashes, size_t count);

/* The objects that define a name, apart from this library. */
struct definitions {
    unsigned count;      /* 0, 1, or 2 for several */
    struct object first; /* in the order of loading */
};
struct definitions definitions_of(const char *name, const char *version);

/* The one function of this name; NULL if there is none, or if there are several. */
void *sole_definition(const char *name);

/* The first in an object that was loaded after this library, or NULL. */
void *definition_after_us(const char *name);
