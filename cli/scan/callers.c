#include "scan/callers.h"

#include "base/memory.h"
#include "base/text.h"
#include "profile/ranges.h"
#include "profile/symbols.h"

#include <string.h>
#include <sys/param.h>

/* Unless it optimises, nvcc puts up to four functions between `<<<...>>>` and the runtime. */
enum { LAUNCH_DEPTH = 4, NAMES_SHOWN = 3, MAX_NAME = 40 };

enum role { OTHER, QUERY, LAUNCH };

/* What a call reaches by way of an address, which is a function, a GOT slot or a PLT entry. */
struct target {
    enum role role;
    uint64_t function; /* where to read on; 0 if that is in another file, or needless */
};

struct reader {
    Elf *elf;
    struct ranges functions; /* the values are the symbols' names */
    struct map targets;      /* by address */
    struct map searched;     /* by address and depth: whether a launch was found */
    bool has_query;          /* whether the file's own cudaGetDeviceProperties was found */
};

static enum role role_of(const char *name)
{
    static const char *const launches[] = {"cudaLaunchKernel", "cudaLaunchCooperativeKernel",
                                           "cuLaunchKernel", "__cudaPushCallConfiguration", NULL};
    return is_query(name) ? QUERY : starts_with_any(name, launches) ? LAUNCH : OTHER;
}

static void set_target(struct reader *reader, uint64_t address, struct target target)
{
    *(struct target *)map_at(&reader->targets, &address, sizeof address, sizeof target) = target;
}

static struct target target_at(const struct reader *reader, uint64_t address)
{
    const struct target *target = map_find(&reader->targets, &address, sizeof address);
    return target ? *target : (struct target){OTHER, address};
}

/* Goes through the references of the PLT, or else of all other code. */
struct walk {
    bool is_of_plt;
    struct section section;
    struct bytes code;
    struct reference reference;
};

static bool walk_on(Elf *elf, struct walk *walk)
{
    const GElf_Shdr *header = &walk->section.header;
    while (!next_reference(&walk->code, &walk->reference)) {
        if (!next_section(elf, &walk->section))
            return false;
        if (header->sh_type == SHT_PROGBITS && header->sh_flags & SHF_EXECINSTR &&
            starts_with(walk->section.name, ".plt") == walk->is_of_plt)
            walk->code = bytes_at(elf, header->sh_addr, header->sh_size);
    }
    return true;
}

static void read_functions(struct reader *reader)
{
    struct ranges *functions = &reader->functions;
    struct function_index index = index_functions(reader->elf);
    for (size_t i = 0; i < index.count; i++)
        ranges_add(functions, (struct range){function_start(&index, i), UINT64_MAX});
    for (struct symbol symbol = {0}; next_symbol(reader->elf, &symbol);) {
        const GElf_Sym *entry = &symbol.entry;
        if (GELF_ST_TYPE(entry->st_info) != STT_FUNC || entry->st_shndx == SHN_UNDEF)
            continue;
        ranges_add(functions, (struct range){entry->st_value, entry->st_value + entry->st_size,
                                             symbol.name, .precedence = 1});
        if (role_of(symbol.name) != OTHER)
            set_target(reader, entry->st_value, (struct target){role_of(symbol.name)});
        reader->has_query |= is_query(symbol.name);
    }
    ranges_sort(functions);
    for (size_t i = 1; i < functions->count; i++)
        functions->all[i - 1].end = MIN(functions->all[i - 1].end, functions->all[i].start);
}

static void read_slots(struct reader *reader, const struct section *relocations)
{
    Elf_Scn *table = elf_getscn(reader->elf, relocations->header.sh_link);
    Elf_Data *data = elf_getdata(relocations->handle, NULL), *symbols = elf_getdata(table, NULL);
    GElf_Shdr header;
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
            !gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol) ||
            !gelf_getshdr(table, &header))
            continue;
        const char *name = elf_strptr(reader->elf, header.sh_link, symbol.st_name) ?: "";
        uint64_t function = symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value;
        set_target(reader, relocation.r_offset, (struct target){role_of(name), function});
    }
}

static void read_imports(struct reader *reader)
{
    for (struct section section = {0}; next_section(reader->elf, &section);)
        if (section.header.sh_type == SHT_RELA)
            read_slots(reader, &section);
    /* An entry of 8 bytes starts with its jump. One of 16 may have a landing pad before it. */
    for (struct walk walk = {.is_of_plt = true}; walk_on(reader->elf, &walk);) {
        uint64_t jump = walk.reference.from;
        if (map_find(&reader->targets, &walk.reference.to, sizeof jump))
            set_target(reader, jump % 8 ? jump - jump % 16 : jump,
                       target_at(reader, walk.reference.to));
    }
}

/* Whether the function that starts at `address` calls one of that role, with at most `depth` others
 * in between. */
static bool reaches(struct reader *reader, uint64_t address, enum role role, int depth)
{
    struct range function = ranges_find(&reader->functions, address);
    if (function.start != address)
        return false;
    const uint64_t key[] = {address, role, depth};
    bool *answer = map_find(&reader->searched, key, sizeof key);
    if (answer)
        return *answer;
    answer = map_at(&reader->searched, key, sizeof key, sizeof *answer);
    struct bytes code = bytes_at(reader->elf, address, function.end - address);
    for (struct reference call; !*answer && next_reference(&code, &call);) {
        struct target target = target_at(reader, call.to);
        *answer =
            call.to != address &&
            (target.role == role || (depth && reaches(reader, target.function, role, depth - 1)));
    }
    return *answer;
}

static void set_role(struct map *roles, uint64_t address, enum role role)
{
    *(enum role *)map_at(roles, &address, sizeof address, sizeof role) = role;
}

static void find_strings(struct map *roles, struct bytes constants, const char *prefix)
{
    const unsigned char *at = constants.at, *end = at ? at + constants.size : NULL;
    for (; at && (at = memmem(at, end - at, prefix, strlen(prefix))); at++)
        set_role(roles, constants.address + (at - constants.at),
                 role_of(format("%.*s", (int)MIN(end - at, MAX_NAME), at)));
}

/* Runtimes before 12.8 load a name through a pointer, which is in a relocation or in place. */
static void find_pointers(struct map *roles, Elf *elf, const struct section *section)
{
    const enum role *role;
    GElf_Rela relocation;
    Elf_Data *data =
        section->header.sh_type == SHT_RELA ? elf_getdata(section->handle, NULL) : NULL;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++)
        if ((role = map_find(roles, &relocation.r_addend, sizeof relocation.r_addend)))
            set_role(roles, relocation.r_offset, *role);
    if (strcmp(section->name, ".data.rel.ro") != 0 || section->header.sh_type != SHT_PROGBITS)
        return;
    struct bytes pointers = bytes_at(elf, section->header.sh_addr, section->header.sh_size);
    for (size_t at = 0; at + sizeof(uint64_t) <= pointers.size; at += sizeof(uint64_t))
        if ((role = map_find(roles, pointers.at + at, sizeof(uint64_t))))
            set_role(roles, pointers.address + at, *role);
}

/* A static runtime's function hands its own name to NVIDIA's profilers, so it is known without a
 * symbol. A function that has the name for a message is told from it by calling it. */
static void read_stripped_runtime(struct reader *reader)
{
    struct map roles = {0}, queries = {0};
    find_strings(&roles, constants_of(reader->elf), "cudaGetDeviceProperties");
    find_strings(&roles, constants_of(reader->elf), "cudaLaunch");
    for (struct section section = {0}; next_section(reader->elf, &section);)
        find_pointers(&roles, reader->elf, &section);
    for (struct walk walk = {0}; walk_on(reader->elf, &walk);) {
        const enum role *role = map_find(&roles, &walk.reference.to, sizeof(uint64_t));
        uint64_t start = role ? ranges_find(&reader->functions, walk.reference.from).start : 0;
        if (!start || *role == OTHER)
            continue;
        set_target(reader, start, (struct target){*role, start});
        if (*role == QUERY)
            *(uint64_t *)map_append(&queries, sizeof start) = start;
    }
    for (uint64_t **start = map_values(&queries, NULL); *start; start++)
        if (reaches(reader, **start, QUERY, 0))
            set_target(reader, **start, (struct target){OTHER, **start});
        else
            reader->has_query = true;
}

static double launching_then_named_first(const void *value)
{
    const struct query_caller *caller = value;
    return 2 * !caller->launches + !caller->function;
}

/* The callers' names point into the file, and are not demangled yet. */
static struct map read_callers(struct reader *reader, const struct runtime *runtime)
{
    struct map callers = {0};
    read_functions(reader);
    read_imports(reader);
    if (!runtime->is_imported && !reader->has_query)
        read_stripped_runtime(reader);
    for (struct walk walk = {0}; walk_on(reader->elf, &walk);) {
        if (target_at(reader, walk.reference.to).role != QUERY)
            continue;
        struct range function = ranges_find(&reader->functions, walk.reference.from);
        uint64_t start = function.start ?: walk.reference.from;
        if (target_at(reader, start).role != QUERY)
            *(struct query_caller *)map_at(&callers, &start, sizeof start,
                                           sizeof(struct query_caller)) = (struct query_caller){
                start, function.value, reaches(reader, start, LAUNCH, LAUNCH_DEPTH)};
    }
    return callers;
}

struct query_callers find_query_callers(Elf *elf, const struct runtime *runtime)
{
    GElf_Ehdr header;
    if (!runtime->is_imported && !(runtime->linkage && strcmp(runtime->linkage, "static") == 0))
        return (struct query_callers){0};
    if (!gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64)
        return (struct query_callers){.gap = "only x86-64 code is read"};

    /* The tables of a large library take 100 MB, so only the callers outlive them. */
    const void *mark = mark_memory();
    struct reader reader = {elf};
    struct map found = read_callers(&reader, runtime);
    struct query_callers callers = {.count = map_size(&found)};
    if (!reader.has_query && !callers.count)
        callers.gap = runtime->is_imported ? "no call of the import was found"
                                           : "its cudaGetDeviceProperties was not found";
    struct query_caller **sorted = map_values(&found, launching_then_named_first);
    struct query_caller *kept = calloc(callers.count + 1, sizeof *kept);
    if (!kept)
        fail("out of memory");
    for (size_t i = 0; i < callers.count; i++)
        kept[i] = *sorted[i];
    release_memory_since(mark);

    callers.all = allocate(callers.count * sizeof *kept);
    for (size_t i = 0; i < callers.count; i++) {
        callers.all[i] = kept[i];
        callers.all[i].function = readable(kept[i].function);
        callers.launching += kept[i].launches;
    }
    free(kept);
    return callers;
}

const char *describe_callers(const struct query_callers *callers)
{
    const char *names = NULL;
    size_t shown = 0;
    for (size_t i = 0; i < callers->count && shown < NAMES_SHOWN; i++)
        if (callers->all[i].function)
            names = shown++ ? format("%s, %s", names, callers->all[i].function)
                            : callers->all[i].function;
    if (!callers->count)
        return format("an unknown function: %s", callers->gap);
    if (!names)
        return format("%s without symbols", counted(callers->count, "function"));
    return shown < callers->count ? format("%s and %zu more", names, callers->count - shown)
                                  : names;
}
