/* This runs for every library of every process. So a reference is ruled out by memory that the
 * loader has just touched, and its symbol and name are read only if that fails. */
#include "references.h"

#include "gnu_hash.h"
#include "relocations.h"

struct context {
    const struct object *object;
    const struct reference_scan *scan;
    struct object ours;
    const struct gnu_hash *its_names, *our_names;
};

static bool is_export(const struct context *context, uintptr_t address)
{
    return (uintptr_t)context->scan->exports_start <= address &&
           address < (uintptr_t)context->scan->exports_end;
}

/* What the loader has bound it to. A pointer in a packed struct is not aligned. */
static uintptr_t target_of(const struct context *context, const ElfW(Rela) * relocation)
{
    typedef uintptr_t __attribute__((aligned(1))) unaligned;
    return *(unaligned *)(context->object->bias + relocation->r_offset) - relocation->r_addend;
}

/* A GNU hash table holds the hash of each name that its object defines. */
static bool may_define_our_name(const struct context *context, uint32_t symbol)
{
    const struct gnu_hash *its = context->its_names, *ours = context->our_names;
    if (!its)
        return true;
    return symbol >= its->first_symbol &&
           (!ours || gnu_hash_may_hold(ours, gnu_hash_of_symbol(its, symbol)));
}

static bool is_suspect(const struct context *context, const ElfW(Rela) * relocation)
{
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case TO_GOT:
    case TO_DATA:
        return is_export(context, target_of(context, relocation));
    case TO_CALL: /* the program's own definitions come before ours */
        return context->object->position > 0 &&
               may_define_our_name(context, ELF64_R_SYM(relocation->r_info));
    case TO_COPY:
        return may_define_our_name(context, ELF64_R_SYM(relocation->r_info));
    default:
        return false;
    }
}

NOINLINE bool describe(const struct context *context, const ElfW(Rela) * relocation,
                       struct reference *reference)
{
    const struct object *object = context->object;
    uint32_t index = ELF64_R_SYM(relocation->r_info), type = ELF64_R_TYPE(relocation->r_info);
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)object_table(object, DT_SYMTAB) + index;
    bool is_own = symbol->st_shndx != SHN_UNDEF;
    bool is_weak = !is_own && ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
    if (!is_own && (type == TO_CALL || (!is_weak && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)))
        return false;
    *reference = (struct reference){.kind = type == TO_COPY ? COPY : ADDRESS,
                                    .name = object_string(object, symbol->st_name),
                                    .version = symbol_version(object, index),
                                    .is_own = is_own,
                                    .is_weak = is_weak,
                                    .place = (void *)(object->bias + relocation->r_offset),
                                    .size = type == TO_COPY ? symbol->st_size : sizeof(void *),
                                    .addend = relocation->r_addend};
    if (type == TO_CALL) {
        uintptr_t target = target_of(context, relocation);
        reference->kind = CALL;
        /* Until the loader binds a lazy call, it leads to a stub in the object. */
        bool is_unbound = object->start <= target && target < object->end &&
                          target != object->bias + symbol->st_value;
        if (!is_unbound && !is_export(context, target))
            return false;
    }
    return is_export(context,
                     (uintptr_t)object_symbol(&context->ours, reference->name, reference->version));
}

bool reference_find(const struct object *object, struct reference_scan *scan)
{
    struct context context = {object, scan, our_object(), gnu_hash_of(object)};
    context.our_names = gnu_hash_of(&context.ours);
    struct relocations all = relocations_of(object);
    for (size_t at = scan->next ?: all.first_named; at < all.count; at++) {
        const ElfW(Rela) *relocation = relocation_at(&all, at);
        if (unlikely(is_suspect(&context, relocation)) &&
            describe(&context, relocation, &scan->found)) {
            scan->next = at + 1;
            return true;
        }
    }
    return false;
}
