/* The loaded ELF objects and what they define, read from memory.
 *
 * Unlike dlsym and dladdr, nothing here waits for a thread that is running a constructor or a
 * destructor, allocates, or touches dlerror. */
#pragma once

#include "api/versions.h"
#include "base/base.h"

#include <link.h>

struct object {
    const char *path; /* empty for the program */
    uintptr_t bias, start, end;
    unsigned position; /* in the order of loading */
    const ElfW(Phdr) * segments;
    unsigned segment_count;
    const ElfW(Dyn) * dynamic;
};

/* Finds the first object that passes the test. No object is unloaded while a test runs, and a
 * test may search in its turn. `found` may be NULL. */
typedef bool object_test(const struct object *object, void *argument);
bool object_find(object_test *test, void *argument, struct object *found);
bool object_find_from(unsigned position, object_test *test, void *argument, struct object *found);

bool object_at(const void *address, struct object *found);
bool object_at_from(unsigned position, const void *address, struct object *found);

/* This library, without a search. It is good for reading tables, and has no path or range. */
struct object our_object(void);

/* The loaded segment that holds the address, or NULL. */
const ElfW(Phdr) * object_segment(const struct object *object, const void *address);
bool object_has_data_at(const struct object *object, const void *address);

/* Entries of the dynamic section: NULL or 0 if there is none. */
const void *object_table(const struct object *object, ElfW(Sxword) tag);
size_t object_number(const struct object *object, ElfW(Sxword) tag);
const char *object_string(const struct object *object, size_t offset);

/* The first object that has this as its path, its file's name or its soname. */
bool object_named(const char *name, struct object *found);
bool object_answers_to(const struct object *object, const char *name);

/* The object's DT_NEEDED names in turn, then NULL. */
const char *object_need(const struct object *object, unsigned index);

/* The definition that a reference of this name and version would bind to, or NULL. */
void *object_symbol(const struct object *object, const char *name, const char *version);
const ElfW(Sym) * symbol_named(const struct object *object, const char *name, const char *version);

/* The version that the symbol at this index has or asks for. */
const char *symbol_version(const struct object *object, uint32_t symbol);

/* Whether the object imports a function from `source` although `rival` defines it too. One that
 * lazy binding has yet to reach counts as coming from the object itself. */
bool object_imports_from(const struct object *object, const struct object *source,
                         const struct object *rival);

/* Numbers that change with every load and every unload. */
struct history {
    uint64_t loads, unloads;
};
uint64_t objects_loaded(void);

struct census {
    uint64_t loads;
    unsigned count; /* of the objects that are loaded now */
};
struct census objects_count(void);

/* Calls `look` while no object can be loaded or unloaded. */
void objects_while_locked(void (*look)(struct history history));

/* Whether the address is in this library's code. */
bool address_is_ours(const void *address);
