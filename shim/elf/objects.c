#include "objects.h"

#include "base/lock.h"
#include "list_lock.h"

#include <string.h>

unsigned our_position, initial_count;

static _Thread_local unsigned own_walks;

struct search {
    object_test *test;
    void *argument;
    struct object object;
    unsigned first, visited;
};

static int visit(struct dl_phdr_info *info, size_t size, void *argument)
{
    struct search *search = argument;
    if (search->visited < search->first) {
        search->visited++;
        return 0;
    }
    struct object *object = &search->object;
    *object = (struct object){.path = info->dlpi_name,
                              .bias = info->dlpi_addr,
                              .position = search->visited++,
                              .segments = info->dlpi_phdr,
                              .segment_count = info->dlpi_phnum};
    for (unsigned i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        uintptr_t start = object->bias + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            object->dynamic = (const void *)start;
        if (segment->p_type == PT_LOAD) { /* which come in the order of their addresses */
            object->start = object->end ? object->start : start;
            object->end = start + segment->p_memsz;
        }
    }
    return object->dynamic && search->test(object, search->argument);
}

static int iterate(int (*callback)(struct dl_phdr_info *, size_t, void *), void *argument)
{
    if (!own_walks && !list_lock_await())
        return 0;
    fork_block();
    own_walks++;
    int result = dl_iterate_phdr(callback, argument);
    own_walks--;
    fork_unblock();
    return result;
}

bool object_find_from(unsigned position, object_test *test, void *argument, struct object *found)
{
    struct search search = {.test = test, .argument = argument, .first = position};
    bool passed = iterate(visit, &search);
    if (passed && found)
        *found = search.object;
    return passed;
}

bool object_find(object_test *test, void *argument, struct object *found)
{
    return object_find_from(0, test, argument, found);
}

static bool is_any(const struct object *object, void *unused)
{
    return true;
}

bool object_from(unsigned position, struct object *found)
{
    return object_find_from(position, is_any, NULL, found);
}

static int count_one(struct dl_phdr_info *info, size_t size, void *count)
{
    ++*(unsigned *)count;
    return 0;
}

unsigned objects_count(void)
{
    unsigned count = 0;
    iterate(count_one, &count);
    return count;
}

struct look {
    void (*function)(struct history history, void *argument);
    void *argument;
};

static int show_history(struct dl_phdr_info *info, size_t size, void *argument)
{
    const struct look *look = argument;
    look->function((struct history){info->dlpi_adds, info->dlpi_subs}, look->argument);
    return 1;
}

bool objects_while_locked(void (*look)(struct history history, void *argument), void *argument)
{
    return iterate(show_history, &(struct look){look, argument});
}

bool objects_are_locked_by_this_thread(void)
{
    return own_walks;
}

void objects_note_start(bool are_initial)
{
    struct object ours;
    our_position = object_at((void *)objects_note_start, &ours) ? ours.position : 0;
    initial_count = are_initial ? objects_count() : 0;
}

const ElfW(Phdr) * object_header(const struct object *object, unsigned type)
{
    for (unsigned i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == type)
            return &object->segments[i];
    return NULL;
}

const ElfW(Phdr) * object_segment(const struct object *object, const void *address)
{
    /* The kernel leaves the gaps between the loader's segments free for other objects. */
    for (unsigned i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - object->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static bool contains(const struct object *object, void *address)
{
    return object_segment(object, address);
}

bool object_has_code_at(const struct object *object, const void *address)
{
    const ElfW(Phdr) *segment = object_segment(object, address);
    return segment && segment->p_flags & PF_X;
}

bool object_at(const void *address, struct object *found)
{
    return object_find(contains, (void *)address, found);
}

bool address_is_ours(const void *address)
{
    extern HIDDEN const char __ehdr_start[], _etext[]; /* from the linker */
    return (uintptr_t)__ehdr_start <= (uintptr_t)address && (uintptr_t)address < (uintptr_t)_etext;
}

static const ElfW(Dyn) * entry(const struct object *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *at = object->dynamic; at->d_tag != DT_NULL; at++)
        if (at->d_tag == tag)
            return at;
    return NULL;
}

size_t object_number(const struct object *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *found = entry(object, tag);
    return found ? found->d_un.d_val : 0;
}

/* glibc relocates some of these entries in place, and leaves others. */
const void *object_table(const struct object *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *found = entry(object, tag);
    if (!found)
        return NULL;
    uintptr_t address = found->d_un.d_ptr;
    return (const void *)(contains(object, (void *)address) ? address : address + object->bias);
}

const char *object_string(const struct object *object, size_t offset)
{
    return (const char *)object_table(object, DT_STRTAB) + offset;
}

bool object_answers_to(const struct object *object, const char *name)
{
    const ElfW(Dyn) *soname = entry(object, DT_SONAME);
    const char *slash = strrchr(object->path, '/');
    return strcmp(name, object->path) == 0 || (slash && strcmp(name, slash + 1) == 0) ||
           (soname && strcmp(name, object_string(object, soname->d_un.d_val)) == 0);
}

static bool has_name(const struct object *object, void *name)
{
    return object_answers_to(object, name);
}

bool object_named(const char *name, struct object *found)
{
    return object_find(has_name, (void *)name, found);
}
