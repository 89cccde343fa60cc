#include "profile/symbols.h"

#include "base/text.h"
#include "profile/runtime.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

struct module {
    const char *path;
    Dwfl_Module *symbols; /* NULL if they cannot be trusted */
    struct map frames;
};

static const char *build_id_of(Dwfl_Module *module)
{
    const unsigned char *bytes;
    GElf_Addr address;
    const char *hexadecimal = "";
    for (int i = 0, size = dwfl_module_build_id(module, &bytes, &address); i < size; i++)
        hexadecimal = format("%s%02x", hexadecimal, bytes[i]);
    return hexadecimal;
}

static Dwfl_Module *open_symbols(const char *path, const char *build_id)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask those servers for debug information */
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    if (module && (!*build_id || strcmp(build_id_of(module), build_id) == 0))
        return module;
    if (module)
        warning("%s has changed since it ran, so its sites are shown as offsets", path);
    dwfl_end(session);
    return NULL;
}

/* Without parameters, and without what compilers and linkers add: .cold, .isra.0, @VERSION. */
static const char *readable(const char *symbol)
{
    if (!symbol)
        return NULL;
    const char *bare = format("%.*s", (int)strcspn(symbol, ".@"), symbol);
    char *demangled = cplus_demangle(bare, DMGL_AUTO);
    const char *name = intern(demangled ? demangled : bare);
    free(demangled);
    return name;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static void set_line(struct place *place, Dwarf_Die *unit, const char *file, uint64_t line)
{
    if (!file || !line)
        return;
    const char *directory = string_of(unit, DW_AT_comp_dir);
    if (*file != '/' && directory && *directory == '/')
        file = format("%s/%s", directory, file);
    place->file = intern(file);
    place->line = line;
    place->offset = 0;
}

/* Adds the callers of what is inlined at `address`. The outermost keeps the symbol's name. */
static void unfold_inlined(struct frame *frame, Dwarf_Die *unit, Dwarf_Addr address)
{
    const struct place outermost = frame->place;
    Dwarf_Die *lexical = NULL, *scopes = NULL;
    Dwarf_Files *files;
    int count = 0;
    if (dwarf_getsrcfiles(unit, &files, NULL) == 0 && dwarf_getscopes(unit, address, &lexical) > 0)
        count = dwarf_getscopes_die(lexical, &scopes);
    for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        Dwarf_Die *scope = &scopes[i];
        if (dwarf_tag(scope) != DW_TAG_inlined_subroutine)
            continue;
        const char *symbol = string_of(scope, DW_AT_linkage_name);
        frame->place.function = symbol ? readable(symbol) : intern(string_of(scope, DW_AT_name));
        struct frame *caller = allocate(sizeof *caller);
        caller->place = outermost;
        set_line(&caller->place, unit,
                 dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL),
                 number_of(scope, DW_AT_call_line));
        frame->inlined_in = caller;
        frame = caller;
    }
    free(lexical);
    free(scopes);
}

static void look_up(struct frame *frame, Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias;
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (name && offset < symbol.st_size)
        frame->place.function = readable(name);
    else
        frame->seeming_entry = runtime_entry_at(dwfl_module_getelf(module, &bias), address);

    /* Unit by unit, because clang writes no table of address ranges. */
    Dwarf_Die *unit = dwfl_module_nextcu(module, NULL, &bias);
    while (unit && dwarf_haspc(unit, address - bias) <= 0)
        unit = dwfl_module_nextcu(module, unit, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    int number;
    if (line && dwarf_lineno(line, &number) == 0) {
        set_line(&frame->place, unit, dwarf_linesrc(line, NULL, NULL), number);
        unfold_inlined(frame, unit, address - bias);
    }
}

const struct frame *resolve_frame(struct map *modules, const char *path, const char *build_id,
                                  uint64_t return_address)
{
    const char *key[] = {intern(path), intern(build_id)};
    struct module *module = map_at(modules, key, sizeof key, sizeof *module);
    if (!module->path)
        *module = (struct module){.path = key[0], .symbols = open_symbols(path, build_id)};

    uint64_t call = return_address - (return_address > 0); /* the next line may start there */
    struct frame *frame = map_at(&module->frames, &call, sizeof call, sizeof *frame);
    if (!frame->place.module) {
        frame->place = (struct place){.module = module->path, .offset = call};
        if (module->symbols)
            look_up(frame, module->symbols, call);
    }
    return frame;
}

const char *describe_location(const struct place *place)
{
    if (!place->file)
        return place->module ? format("%s+0x%" PRIx64, basename(place->module), place->offset) : "";
    char *here = get_current_dir_name();
    const char *prefix = format("%s/", here ? here : "//"), *file = place->file;
    free(here);
    return format("%s:%" PRIu64, starts_with(file, prefix) ? file + strlen(prefix) : file,
                  place->line);
}

const char *describe_place(const struct place *place)
{
    const char *location = describe_location(place);
    if (!place->function)
        return location;
    return *location ? format("%s (%s)", place->function, location) : place->function;
}
