/* Finds symbols in a loaded object, by the loader's rules for versions. */
#include "objects.h"

#include "gnu_hash.h"

#include <string.h>
#include <sys/auxv.h>

enum { OLDEST = VER_NDX_GLOBAL + 1, NOT_DEFAULT = 0x8000 }; /* in a symbol's version index */

static const void *after(const void *record, size_t offset)
{
    return offset ? (const char *)record + offset : NULL;
}

static const char *version_defined(const struct object *object, unsigned index)
{
    const ElfW(Verdef) *node = object_table(object, DT_VERDEF);
    while (node && node->vd_ndx != index)
        node = after(node, node->vd_next);
    const ElfW(Verdaux) *label = node ? after(node, node->vd_aux) : NULL;
    return label ? object_string(object, label->vda_name) : NULL;
}

static const char *version_needed(const struct object *object, unsigned index)
{
    const ElfW(Verneed) *file = object_table(object, DT_VERNEED);
    for (; file; file = after(file, file->vn_next))
        for (const ElfW(Vernaux) *at = after(file, file->vn_aux); at; at = after(at, at->vna_next))
            if ((at->vna_other & ~NOT_DEFAULT) == index)
                return object_string(object, at->vna_name);
    return NULL;
}

const char *symbol_version(const struct object *object, uint32_t symbol)
{
    const ElfW(Versym) *versions = object_table(object, DT_VERSYM);
    unsigned index = versions ? versions[symbol] & ~NOT_DEFAULT : 0;
    if (index < OLDEST)
        return UNVERSIONED;
    return version_defined(object, index) ?: version_needed(object, index) ?: UNVERSIONED;
}

enum match { NO_MATCH, FALLBACK, MATCH };

/* The loader's rule: an unversioned definition serves every reference. An unversioned reference
 * takes the oldest version, and failing that the default one. */
static enum match match_version(const struct object *object, uint32_t symbol, const char *version)
{
    const ElfW(Versym) *versions = object_table(object, DT_VERSYM);
    if (!versions || versions[symbol] <= VER_NDX_GLOBAL)
        return MATCH;
    unsigned index = versions[symbol] & ~NOT_DEFAULT;
    if (strcmp(version, UNVERSIONED) == 0)
        return index == OLDEST ? MATCH : index == versions[symbol] ? FALLBACK : NO_MATCH;
    const char *defined = version_defined(object, index);
    return defined && strcmp(version, defined) == 0 ? MATCH : NO_MATCH;
}

/* The range of the symbol table in which the name may be: its bucket, or else all of it. */
static uint32_t candidates(const struct object *object, const char *name, uint32_t *end)
{
    const struct gnu_hash *gnu = gnu_hash_of(object);
    if (!gnu) {
        const uint32_t *sysv = object_table(object, DT_HASH);
        *end = sysv ? sysv[1] : 0;
        return 0;
    }
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    uint32_t first = *end = gnu_hash_buckets(gnu)[hash % gnu->bucket_count];
    for (bool last = first == 0; !last; ++*end)
        last = gnu_hash_of_symbol(gnu, *end) & 1;
    return first;
}

const ElfW(Sym) * symbol_named(const struct object *object, const char *name, const char *version)
{
    const ElfW(Sym) *symbols = object_table(object, DT_SYMTAB), *best = NULL;
    const char *names = object_string(object, 0);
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
    return best;
}

void *object_symbol(const struct object *object, const char *name, const char *version)
{
    const ElfW(Sym) *best = symbol_named(object, name, version);
    void *address = best ? (void *)(object->bias + best->st_value) : NULL;
    if (address && ELF64_ST_TYPE(best->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP));
    return address;
}

static bool binds_into(const struct object *object, ElfW(Sxword) tag, ElfW(Sxword) size_tag,
                       const struct object *source, const struct object *rival)
{
    const ElfW(Sym) *symbols = object_table(object, DT_SYMTAB);
    const ElfW(Rela) *relocations = object_table(object, tag);
    size_t count = object_number(object, size_tag) / sizeof *relocations;
    for (size_t i = 0; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        void **slot = (void **)(object->bias + relocations[i].r_offset);
        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            object_segment(source, *slot) &&
            object_symbol(rival, object_string(object, symbol->st_name), UNVERSIONED))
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
