/* scan: which installed programs may gain, by their files alone. */
#include "commands/commands.h"

#include "base/progress.h"
#include "base/text.h"
#include "base/width.h"
#include "output/data.h"
#include "output/grid.h"
#include "profile/search.h"
#include "scan/callers.h"
#include "scan/packages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct suspect {
    struct owned file; /* first, so that a suspect can be given to find_packages */
    struct runtime runtime;
    struct query_callers callers;
    bool is_program;
};

struct scan {
    struct map visited, suspects;
    uint64_t binaries, cheap;
    json_t *skipped;
};

static void skip(struct scan *scan, const char *path, const char *reason)
{
    warning("skipped %s, which %s", path, reason);
    json_array_append_new(scan->skipped,
                          json_pack("{so ss}", "path", json_text(path), "reason", reason));
}

/* Returns the reason if the file is skipped. */
static const char *scan_elf(struct scan *scan, const char *path, Elf *elf)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return "has a damaged header";
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return NULL;
    const char *damage = damage_of(elf);
    if (damage)
        return damage;
    struct runtime runtime = runtime_of(elf);
    struct query_callers callers = find_query_callers(elf, &runtime);
    bool calls = callers.count || runtime.is_imported;
    if (!calls && callers.gap && !is_cheap(&runtime))
        return format("has a static runtime, but %s", callers.gap);
    scan->binaries++;
    if (calls && is_cheap(&runtime))
        scan->cheap++;
    else if (calls)
        *(struct suspect *)map_append(&scan->suspects, sizeof(struct suspect)) =
            (struct suspect){{format("%s", path)}, runtime, callers, loader_of(elf)};
    return NULL;
}

static void scan_file(void *context, const struct found *found)
{
    struct scan *scan = context;
    if (!S_ISREG(found->status->st_mode) || found->status->st_size < SELFMAG ||
        !mark_visited(&scan->visited, found->status))
        return;
    char magic[SELFMAG] = "";
    const char *reason = NULL;
    int file = open(found->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 || read(file, magic, SELFMAG) < 0) {
        reason = format("cannot be read: %s", strerror(errno));
    } else if (memcmp(magic, ELFMAG, SELFMAG) == 0) {
        progress("file %zu, %s", map_size(&scan->visited), basename(found->path));
        Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
        reason = scan_elf(scan, found->path, elf);
        elf_end(elf);
    }
    if (reason)
        skip(scan, found->path, reason);
    if (file >= 0)
        close(file);
}

static double most_launching_first(const void *suspect)
{
    return -(double)((const struct suspect *)suspect)->callers.launching;
}

/* A word that a shell takes for this path, and for nothing else. */
static const char *for_shell(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";
    path = strchr(path, '/') ? path : format("./%s", path);
    return path[strspn(path, plain)] ? format("$'%s'", printable(path, "'\\!")) : path;
}

static const char *command_for(const struct suspect *suspect)
{
    if (!suspect)
        return NULL;
    return format("propcache profile -- %s", suspect->is_program ? for_shell(suspect->file.path)
                                             : suspect->file.package.is_python
                                                 ? "python3 YOUR_SCRIPT.py"
                                                 : "YOUR_PROGRAM");
}

static const char *summary_of(const struct scan *scan, bool is_complete)
{
    size_t suspects = map_size(&scan->suspects);
    const char *text = format("%s in %s.", suspects ? counted(suspects, "suspect") : "No suspect",
                              counted(scan->binaries, "ELF file"));
    if (!scan->binaries && is_complete)
        text = "No program or library was read. A wheel or another archive must be unpacked first.";
    if (scan->cheap)
        text = format("%s The call is also in %s of runtime 13 or later, where it is cheap.", text,
                      counted(scan->cheap, "file"));
    if (!is_complete)
        text = format("%s Some files were not looked at; the messages on stderr name them.", text);
    return format("%s %s", text,
                  suspects
                      ? "A suspect calls cudaGetDeviceProperties, and gains only if it does so "
                        "often. To find out, run your own work:"
                      : "Only calls of cudaGetDeviceProperties were sought; `propcache "
                        "profile` sees the other costs.");
}

/* A narrow cell keeps a path's end, which for a Python module is only the tag of its platform. */
static const char *without_python_tag(const char *path)
{
    const char *tag = strstr(basename(path), ".cpython-");
    return tag ? format("%.*s.*.so", (int)(tag - path), path) : path;
}

static void write_table(const struct output *output, struct suspect **suspects, const char *summary)
{
    struct grid grid = {.alignment = "nnlrr", .spares = "23"};
    GRID_ROW(&grid, "suspect", "package", "runtime", "callers", "launching");
    for (struct suspect **at = suspects; *at; at++) {
        const struct package *package = &(*at)->file.package;
        const struct query_callers *callers = &(*at)->callers;
        const char *path = (*at)->file.path;
        GRID_ROW(&grid, package->name ? without_python_tag(path) : basename(path),
                 package->name ? format("%s %s", package->name, package->version ?: "") : "",
                 describe_runtime(&(*at)->runtime), callers->count ? grouped(callers->count) : "?",
                 callers->count ? grouped(callers->launching) : "?");
        /* A cell would cut the directories, which alone tell what software this is. */
        if (!package->name && strchr(path, '/'))
            grid_note(&grid, path);
        grid_note(&grid, format("in %s", describe_callers(callers)));
    }
    write_grid(output, &grid);
    write_line(output, PLAIN, summary);
    if (!*suspects)
        return;
    write_text(output, BOLD, format("  %s", command_for(*suspects))); /* unwrapped, for pasting */
    fputc('\n', output->file);
}

static json_t *json_suspect(const struct suspect *suspect)
{
    const struct query_callers *callers = &suspect->callers;
    json_t *each = json_array();
    for (size_t i = 0; i < callers->count; i++)
        json_array_append_new(each, json_pack("{so so sb}", "function",
                                              json_text(callers->all[i].function), "address",
                                              json_count(callers->all[i].address), "launches",
                                              callers->all[i].launches));
    const struct field fields[] = {
        {"path", json_text(suspect->file.path)},
        {"package", json_text(suspect->file.package.name)},
        {"package_version", json_text(suspect->file.package.version)},
        {"runtime", json_text(suspect->runtime.linkage)},
        {"runtime_version", json_optional(suspect->runtime.version ?: -1)},
        {"calling", callers->count ? json_count(callers->count) : json_null()},
        {"launching", callers->count ? json_count(callers->launching) : json_null()},
        {"function", json_text(callers->count ? callers->all->function : NULL)},
        {"callers", each},
    };
    return json_fields(fields, COUNT(fields));
}

static json_t *as_json(const struct scan *scan, struct suspect **suspects, bool is_complete)
{
    json_t *each = json_array();
    for (struct suspect **at = suspects; *at; at++)
        json_array_append_new(each, json_suspect(*at));
    const struct field fields[] = {
        {"version", json_integer(JSON_VERSION)},
        {"summary", json_text(summary_of(scan, is_complete))},
        {"command", json_text(command_for(*suspects))},
        {"files", json_count(scan->binaries)},
        {"cheap", json_count(scan->cheap)},
        {"complete", json_boolean(is_complete)},
        {"skipped", json_incref(scan->skipped)},
        {"suspects", each},
    };
    return json_fields(fields, COUNT(fields));
}

int scan_command(const struct options *options)
{
    struct output output = open_output(options, stdout);
    struct scan scan = {.skipped = json_array()};
    struct search search = {.wants_every_file = true, .visit = scan_file, .context = &scan};
    elf_version(EV_CURRENT);
    progress("searching %s", options->operands[0]);
    search_paths(&search, options->operands);
    struct suspect **suspects = map_values(&scan.suspects, most_launching_first);
    find_packages((struct owned **)suspects);
    progress_clear();

    bool is_complete = !search.gap && !json_array_size(scan.skipped);
    if (output.format == TABLE)
        write_table(&output, suspects, summary_of(&scan, is_complete));
    else
        write_data(
            &output, as_json(&scan, suspects, is_complete), "suspects",
            "path,package,package_version,runtime,runtime_version,calling,launching,function");
    close_output(&output);
    json_decref(scan.skipped);
    return 0;
}
