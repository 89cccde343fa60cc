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

bool object_at(const void *address, struct object *found);

/* The object that the loader would take for this DT_NEEDED name. */
bool object_named(const char *name, struct object *found);
bool object_answers_to(const struct object *object, const char *name);

/* The object's DT_NEEDED names in turn, then NULL. */
const char *object_need(const struct object *object, unsigned index);

/* The definition that a reference of this name and version would bind to, or NULL. */
void *object_symbol(const struct object *object, const char *name, const char *version);

/* Whether the object imports a function from `source` although `rival` defines it too. One that
 * lazy binding has yet to reach counts as coming from the object itself. */
bool object_imports_from(const struct object *object, const struct object *source,
                         const struct object *rival);

/* Numbers that change with every load and every unload. */
struct history {
    uint64_t loads, unloads;
};
uint64_t objects_loaded(void);

/* Calls `look` while no object can be loaded or unloaded. */
void objects_hold(void (*look)(struct history history));

/* Whether the address is in this library's code. */
bool address_is_ours(const void *address);
