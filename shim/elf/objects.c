#include "objects.h"

#include "base/lock.h"

#include <string.h>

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
    fork_block();
    int result = dl_iterate_phdr(callback, argument);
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

static int count_one(struct dl_phdr_info *info, size_t size, void *census)
{
    ((struct census *)census)->loads = info->dlpi_adds;
    ((struct census *)census)->count++;
    return 0;
}

struct census objects_count(void)
{
    struct census census = {0};
    iterate(count_one, &census);
    return census;
}

static int read_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    *(uint64_t *)loads = info->dlpi_adds;
    return 1;
}

uint64_t objects_loaded(void)
{
    uint64_t loads = 0;
    iterate(read_loads, &loads);
    return loads;
}

static int show_history(struct dl_phdr_info *info, size_t size, void *look)
{
    ((void (*)(struct history))look)((struct history){info->dlpi_adds, info->dlpi_subs});
    return 1;
}

void objects_while_locked(void (*look)(struct history history))
{
    iterate(show_history, look);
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

static bool holds(const struct object *object, void *address)
{
    return object_segment(object, address);
}

bool object_has_data_at(const struct object *object, const void *address)
{
    const ElfW(Phdr) *segment = object_segment(object, address);
    return segment && !(segment->p_flags & PF_X);
}

bool object_at_from(unsigned position, const void *address, struct object *found)
{
    return object_find_from(position, holds, (void *)address, found);
}

bool object_at(const void *address, struct object *found)
{
    return object_at_from(0, address, found);
}

bool address_is_ours(const void *address)
{
    extern HIDDEN const char __ehdr_start[], _etext[]; /* from the linker */
    return (uintptr_t)__ehdr_start <= (uintptr_t)address && (uintptr_t)address < (uintptr_t)_etext;
}

struct object our_object(void)
{
    extern HIDDEN const char __ehdr_start[];
    const ElfW(Ehdr) *header = (const void *)__ehdr_start;
    return (struct object){.bias = (uintptr_t)header,
                           .segments = (const void *)(__ehdr_start + header->e_phoff),
                           .segment_count = header->e_phnum,
                           .dynamic = _DYNAMIC};
}

static const ElfW(Dyn) * entry(const struct object *object, ElfW(Sxword) tag, unsigned index)
{
    for (const ElfW(Dyn) *at = object->dynamic; at->d_tag != DT_NULL; at++)
        if (at->d_tag == tag && index-- == 0)
            return at;
    return NULL;
}

size_t object_number(const struct object *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *found = entry(object, tag, 0);
    return found ? found->d_un.d_val : 0;
}

/* glibc relocates some of these entries in place, and leaves others. */
const void *object_table(const struct object *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *found = entry(object, tag, 0);
    if (!found)
        return NULL;
    uintptr_t address = found->d_un.d_ptr;
    return (const void *)(holds(object, (void *)address) ? address : address + object->bias);
}

const char *object_string(const struct object *object, size_t offset)
{
    return (const char *)object_table(object, DT_STRTAB) + offset;
}

const char *object_need(const struct object *object, unsigned index)
{
    const ElfW(Dyn) *need = entry(object, DT_NEEDED, index);
    return need ? object_string(object, need->d_un.d_val) : NULL;
}

bool object_answers_to(const struct object *object, const char *name)
{
    const ElfW(Dyn) *soname = entry(object, DT_SONAME, 0);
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
