#include "imports.h"

#include "gnu_hash.h"
#include "relocations.h"

/* A framework has a million relocations, and few imports. So those are looked at first. They come
 * before the symbols that are hashed, except in a program that takes a function's address, and
 * in a library that exports nothing. */
static bool find_wanted(const struct object *object, bool (*is_wanted)(const char *name),
                        uint32_t *first, uint32_t *last)
{
    const struct gnu_hash *gnu = object->position > 0 ? gnu_hash_of(object) : NULL;
    gnu = gnu && gnu->first_symbol > 1 ? gnu : NULL;
    const ElfW(Sym) *symbols = object_table(object, DT_SYMTAB);
    const char *names = object_string(object, 0);
    *first = gnu ? UINT32_MAX : 1;
    *last = gnu ? 0 : UINT32_MAX;
    for (uint32_t i = 1; gnu && i < gnu->first_symbol; i++)
        if (is_wanted(names + symbols[i].st_name)) {
            *first = i < *first ? i : *first;
            *last = i;
        }
    return *first <= *last;
}

bool imports_each(const struct object *object, bool (*is_wanted)(const char *name),
                  bool (*visit)(const struct object *object, const struct import *import))
{
    uint32_t first, last;
    if (!find_wanted(object, is_wanted, &first, &last))
        return true;
    const ElfW(Sym) *symbols = object_table(object, DT_SYMTAB);
    const char *names = object_string(object, 0);
    struct relocations all = relocations_of(object);
    for (size_t at = all.first_named; at < all.count; at++) {
        const ElfW(Rela) *relocation = relocation_at(&all, at);
        uint32_t index = ELF64_R_SYM(relocation->r_info), type = ELF64_R_TYPE(relocation->r_info);
        if (index < first || index > last || symbols[index].st_shndx != SHN_UNDEF ||
            (type != TO_CALL && type != TO_GOT && type != TO_DATA) || relocation->r_addend ||
            !is_wanted(names + symbols[index].st_name))
            continue;
        void **place = (void **)(object->bias + relocation->r_offset);
        uintptr_t target;
        __builtin_memcpy(&target, place, sizeof target); /* which may be in a packed struct */
        struct import import = {names + symbols[index].st_name, symbol_version(object, index),
                                place, type == TO_CALL,
                                type != TO_CALL || target < object->start || target >= object->end};
        if (target && !visit(object, &import))
            return false;
    }
    return true;
}
