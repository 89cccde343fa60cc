/* The loaded ELF objects, read from memory.
 *
 * Unlike dlsym and dladdr, nothing here waits for a thread that is running a constructor or a
 * destructor, allocates, or touches dlerror. If the list cannot be read (see list_lock.h), nothing
 * is found. */
#pragma once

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

/* The first object at this position or after it. */
bool object_from(unsigned position, struct object *found);

bool object_at(const void *address, struct object *found);

/* The first object that has this as its path, its file's name or its soname. */
bool object_named(const char *name, struct object *found);
bool object_answers_to(const struct object *object, const char *name);

unsigned objects_count(void);

/* Calls `look` while no object can be loaded or unloaded. Returns false if it could not. */
struct history {
    uint64_t loads, unloads; /* of objects, in all namespaces, so far */
};
bool objects_while_locked(void (*look)(struct history history, void *argument), void *argument);
bool objects_are_locked_by_this_thread(void);

/* Notes this library's position, and with `are_initial`, that the present objects came with the
 * program. Those are never unloaded, and are the start of every lookup's scope, in their order. */
void objects_note_start(bool are_initial);
extern HIDDEN unsigned our_position, initial_count;

INLINE bool object_is_initial(const struct object *object)
{
    return object->position < initial_count;
}

/* The loaded segment that holds the address, or NULL. */
const ElfW(Phdr) * object_segment(const struct object *object, const void *address);

bool object_has_code_at(const struct object *object, const void *address);

/* The first segment of this type, or NULL. */
const ElfW(Phdr) * object_header(const struct object *object, unsigned type);

/* Entries of the dynamic section: NULL or 0 if there is none. */
const void *object_table(const struct object *object, ElfW(Sxword) tag);
size_t object_number(const struct object *object, ElfW(Sxword) tag);
const char *object_string(const struct object *object, size_t offset);

/* Whether the address is in this library's code. */
bool address_is_ours(const void *address);
