/* An object's relocations, those of its data and those of its calls as one list. */
#pragma once

#include "objects.h"

#if defined(__x86_64__)
enum {
    TO_CALL = R_X86_64_JUMP_SLOT,
    TO_GOT = R_X86_64_GLOB_DAT,
    TO_DATA = R_X86_64_64,
    TO_COPY = R_X86_64_COPY
};
#elif defined(__aarch64__)
enum {
    TO_CALL = R_AARCH64_JUMP_SLOT,
    TO_GOT = R_AARCH64_GLOB_DAT,
    TO_DATA = R_AARCH64_ABS64,
    TO_COPY = R_AARCH64_COPY
};
#endif

struct relocations {
    const ElfW(Rela) * data, *calls;
    size_t data_count, count;
    size_t first_named; /* most name no symbol, and the linker has put those first */
};

INLINE struct relocations relocations_of(const struct object *object)
{
    size_t data_count = object_number(object, DT_RELASZ) / sizeof(ElfW(Rela));
    return (struct relocations){
        object_table(object, DT_RELA), object_table(object, DT_JMPREL), data_count,
        data_count + object_number(object, DT_PLTRELSZ) / sizeof(ElfW(Rela)),
        object_number(object, DT_RELACOUNT)};
}

INLINE const ElfW(Rela) * relocation_at(const struct relocations *all, size_t at)
{
    return at < all->data_count ? &all->data[at] : &all->calls[at - all->data_count];
}
