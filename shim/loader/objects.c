#include "objects.h"

#include "base/lock.h"

#include <string.h>
#include <sys/auxv.h>

struct search {
    object_test *test;
    void *argument;
    struct object object;
    unsigned visited;
};

static int visit(struct dl_phdr_info *info, size_t size, void *argument)
{
    struct search *search = argument;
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
    fork_hold();
    int result = dl_iterate_phdr(callback, argument);
    fork_allow();
    return result;
}

bool object_find(object_test *test, void *argument, struct object *found)
{
    struct search search = {.test = test, .argument = argument};
    bool passed = iterate(visit, &search);
    if (passed && found)
        *found = search.object;
    return passed;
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

void objects_hold(void (*look)(struct history history))
{
    iterate(show_history, look);
}

static bool holds(const struct object *object, void *address)
{
    /* The kernel leaves the gaps between the loader's segments free for other objects. */
    for (unsigned i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - object->bias - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

bool object_at(const void *address, struct object *found)
{
    return object_find(holds, (void *)address, found);
}

bool address_is_ours(const void *address)
{
    extern HIDDEN const char __ehdr_start[], _etext[]; /* from the linker */
    return (uintptr_t)__ehdr_start <= (uintptr_t)address && (uintptr_t)address < (uintptr_t)_etext;
}

static const ElfW(Dyn) * entry(const struct object *object, ElfW(Sxword) tag, unsigned index)
{
    for (const ElfW(Dyn) *at = object->dynamic; at->d_tag != DT_NULL; at++)
        if (at->d_tag == tag && index-- == 0)
            return at;
    return NULL;
}

/* glibc relocates some of these entries in place, and leaves others. */
static const void *table(const struct object *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *found = entry(object, tag, 0);
    if (!found)
        return NULL;
    uintptr_t address = found->d_un.d_ptr;
    return (const void *)(holds(object, (void *)address) ? address : address + object->bias);
}

static const char *string(const struct object *object, size_t offset)
{
    return (const char *)table(object, DT_STRTAB) + offset;
}

const char *object_need(const struct object *object, unsigned index)
{
    const ElfW(Dyn) *need = entry(object, DT_NEEDED, index);
    return need ? string(object, need->d_un.d_val) : NULL;
}

bool object_answers_to(const struct object *object, const char *name)
{
    const ElfW(Dyn) *soname = entry(object, DT_SONAME, 0);
    const char *slash = strrchr(object->path, '/');
    return strcmp(name, object->path) == 0 || (slash && strcmp(name, slash + 1) == 0) ||
           (soname && strcmp(name, string(object, soname->d_un.d_val)) == 0);
}

static bool has_name(const struct object *object, void *name)
{
    return object_answers_to(object, name);
}

bool object_named(const char *name, struct object *found)
{
    return object_find(has_name, (void *)name, found);
}

enum match { NO_MATCH, FALLBACK, MATCH };

/* The loader's rule: an unversioned definition serves every reference. An unversioned reference
 * takes the oldest version, and failing that the default one. */
static enum match match_version(const struct object *object, uint32_t symbol, const char *version)
{
    enum { OLDEST = VER_NDX_GLOBAL + 1, NOT_DEFAULT = 0x8000 };
    const ElfW(Versym) *versions = table(object, DT_VERSYM);
    if (!versions || versions[symbol] <= VER_NDX_GLOBAL)
        return MATCH;
    unsigned index = versions[symbol] & ~NOT_DEFAULT;
    if (strcmp(version, UNVERSIONED) == 0)
        return index == OLDEST ? MATCH : index == versions[symbol] ? FALLBACK : NO_MATCH;
    const ElfW(Verdef) *node = table(object, DT_VERDEF);
    while (node && node->vd_ndx != index)
        node = node->vd_next ? (const void *)((const char *)node + node->vd_next) : NULL;
    if (!node)
        return NO_MATCH;
    const ElfW(Verdaux) *label = (const void *)((const char *)node + node->vd_aux);
    return strcmp(version, string(object, label->vda_name)) == 0 ? MATCH : NO_MATCH;
}

/* The range of the symbol table in which the name may be: its bucket, or else all of it. */
static uint32_t candidates(const struct object *object, const char *name, uint32_t *end)
{
    const struct {
        uint32_t bucket_count, first_symbol, bloom_size, bloom_shift;
        ElfW(Addr) bloom[];
    } *gnu = table(object, DT_GNU_HASH);
    if (!gnu || !gnu->bucket_count) {
        const uint32_t *sysv = table(object, DT_HASH);
        *end = sysv ? sysv[1] : 0;
        return 0;
    }
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    const uint32_t *buckets = (const void *)&gnu->bloom[gnu->bloom_size];
    const uint32_t *chains = &buckets[gnu->bucket_count];
    uint32_t first = *end = buckets[hash % gnu->bucket_count];
    for (bool last = first == 0; !last; ++*end)
        last = chains[*end - gnu->first_symbol] & 1;
    return first;
}

void *object_symbol(const struct object *object, const char *name, const char *version)
{
    const ElfW(Sym) *symbols = table(object, DT_SYMTAB), *best = NULL;
    const char *names = string(object, 0);
    enum match best_match = NO_MATCH;
    uint32_t end;
    for (uint32_t i = candidates(object, name, &end); i < end; i++) {
        if (symbols[i].st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbols[i].st_info) == STB_LOCAL ||
            strcmp(name, names + symbols[i].st_name) != 0)
            continue;
        enum match match = match_version(object, i, version);
        if (match > best_match) {
            best_match = match;
            best = &symbols[i];
        }
    }
    void *address = best ? (void *)(object->bias + best->st_value) : NULL;
    if (address && ELF64_ST_TYPE(best->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP));
    return address;
}

static bool binds_into(const struct object *object, ElfW(Sxword) tag, ElfW(Sxword) size_tag,
                       const struct object *source, const struct object *rival)
{
    const ElfW(Sym) *symbols = table(object, DT_SYMTAB);
    const ElfW(Rela) *relocations = table(object, tag);
    size_t count = relocations ? entry(object, size_tag, 0)->d_un.d_val / sizeof *relocations : 0;
    for (size_t i = 0; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        void **slot = (void **)(object->bias + relocations[i].r_offset);
        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            holds(source, *slot) &&
            object_symbol(rival, string(object, symbol->st_name), UNVERSIONED))
            return true;
    }
    return false;
}

bool object_imports_from(const struct object *object, const struct object *source,
                         const struct object *rival)
{
    return binds_into(object, DT_JMPREL, DT_PLTRELSZ, source, rival) ||
           binds_into(object, DT_RELA, DT_RELASZ, source, rival);
}
