/* snapshot: show what short processes are answered from, or remove it. */
#include "commands/commands.h"

#include "base/clock.h"
#include "base/text.h"
#include "common/snapshot_file.h"
#include "output/data.h"
#include "output/grid.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static int is_snapshot(const struct dirent *file)
{
    return snapshot_is_name(file->d_name);
}

static enum function function_of(const struct snapshot_entry *entry)
{
    enum function function = 0;
    while (function < FUNCTION_COUNT && snapshot_hash_of(function) != entry->function)
        function++;
    return function;
}

static const char *attribute_of(enum function function, const struct snapshot_entry *entry)
{
    if (first_with_role(&function_rows[function], IS_SELECTOR) == PARAMETER_LIMIT)
        return NULL;
    return format("%s", attribute_label(CUDA_ATTRIBUTE, entry->variant).text);
}

static const char *value_of(enum function function, const struct snapshot_entry *entry)
{
    const struct parameter *outputs = function_rows[function].parameters;
    union {
        int32_t small[2];
        uint64_t large;
    } number = {0};
    memcpy(&number, entry->bytes, entry->size < sizeof number ? entry->size : sizeof number);
    if (outputs[0].role == IS_NUMBER && outputs[1].role == IS_NUMBER)
        return format("%d.%d", number.small[0], number.small[1]);
    if (outputs[0].role == IS_NUMBER)
        return format("%lld", outputs[0].size == 4 && function != FN_cuDeviceTotalMem
                                  ? number.small[0]
                                  : (long long)number.large);
    /* A runtime's struct starts with the name. */
    if (outputs[0].is_text || function_rows[function].api == CUDA_RUNTIME)
        return format("%.*s", (int)entry->size, (const char *)entry->bytes);
    const char *hexadecimal = "";
    for (size_t i = 0; i < entry->size && i < 64; i++)
        hexadecimal = format("%s%02x", hexadecimal, entry->bytes[i]);
    return hexadecimal;
}

static json_t *json_answers(const union snapshot *snapshot)
{
    json_t *answers = json_array();
    for (const struct snapshot_entry *entry = NULL; (entry = snapshot_next(snapshot, entry));) {
        enum function function = function_of(entry);
        if (function == FUNCTION_COUNT)
            continue;
        const struct field fields[] = {
            {"function", json_text(function_name(function))},
            {"attribute", json_text(attribute_of(function, entry))},
            {"device", json_optional((int32_t)entry->device)},
            {"value", json_text(value_of(function, entry))},
        };
        json_array_append_new(answers, json_fields(fields, COUNT(fields)));
    }
    return answers;
}

static json_t *json_snapshot(const char *path, const struct settings *settings)
{
    static union snapshot snapshot;
    const char *fault = snapshot_read(path, &snapshot);
    if (fault)
        snapshot.header = (struct snapshot_header){.size = sizeof snapshot.header};
    const struct snapshot_header *header = &snapshot.header;
    bool is_fresh = snapshot_is_fresh(&snapshot, settings->snapshot_age_ns);
    const struct field fields[] = {
        {"file", json_text(basename(path))},
        {"state", json_text(fault      ? fault
                            : is_fresh ? "fresh"
                                       : "too old")},
        {"age_ns",
         fault ? json_null() : json_integer(clock_ns(CLOCK_REALTIME) - header->learned_ns)},
        {"library", json_text(header->asked)},
        {"driver", json_text(header->driver)},
        {"visible_devices", json_text(header->visible)},
        {"start_ns", fault ? json_null() : json_count(header->start_ns)},
        {"answers", json_answers(&snapshot)},
    };
    return json_fields(fields, COUNT(fields));
}

static const char *text_at(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_integer(value) ? format("%lld", json_integer_value(value))
                                  : json_string_value(value) ?: "";
}

static void write_snapshot(const struct output *output, const json_t *snapshot)
{
    const json_t *age = json_object_get(snapshot, "age_ns"), *answer;
    if (json_is_null(age)) {
        write_line(output, YELLOW,
                   format("%s is %s, and is ignored.", text_at(snapshot, "file"),
                          text_at(snapshot, "state")));
        return;
    }
    const char *visible = text_at(snapshot, "visible_devices");
    write_line(output, BOLD,
               format("%s%s%s: learned %s ago, %s", text_at(snapshot, "library"),
                      *visible ? " with " : "", visible, duration((double)json_integer_value(age)),
                      text_at(snapshot, "state")));
    struct grid grid = {.alignment = "nnrc", .ornaments = "", .spares = ""};
    GRID_ROW(&grid, "query", "attribute", "device", "answer");
    size_t i;
    json_array_foreach (json_object_get(snapshot, "answers"), i, answer)
        GRID_ROW(&grid, text_at(answer, "function"), text_at(answer, "attribute"),
                 text_at(answer, "device"), text_at(answer, "value"));
    write_grid(output, &grid);
}

static int clear(const char *directory, struct dirent **names, int count)
{
    int removed = 0, status = EXIT_SUCCESS;
    for (int i = 0; i < count; i++) {
        const char *path = format("%s/%s", directory, names[i]->d_name);
        if (unlink(path) == 0) {
            removed++;
        } else if (errno != ENOENT) {
            warning("cannot remove %s: %s", path, strerror(errno));
            status = EXIT_OWN_FAILURE;
        }
    }
    warning("removed %s from %s", counted(removed, "snapshot"), directory);
    return status;
}

int snapshot_command(const struct options *options)
{
    struct settings settings;
    char message[256], configured[PATH_MAX];
    if (!settings_from_environment(&settings, message, sizeof message))
        fail("%s", message);
    if (!snapshot_directory(&settings, configured, sizeof configured))
        fail("the name of the snapshots' directory is too long");
    const char *directory = options->operands[0] ?: configured;
    struct dirent **names = NULL;
    int count = scandir(directory, &names, is_snapshot, alphasort);
    if (count < 0 && errno != ENOENT)
        fail("cannot read %s: %s", directory, strerror(errno));
    if (options->clears)
        return clear(directory, names, count);

    struct output output = open_output(options, stdout);
    json_t *snapshots = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(
            snapshots, json_snapshot(format("%s/%s", directory, names[i]->d_name), &settings));
    if (output.format == TABLE) {
        for (int i = 0; i < count; i++)
            write_snapshot(&output, json_array_get(snapshots, i));
        write_line(&output, PLAIN,
                   format("%s in %s.", counted(json_array_size(snapshots), "snapshot"), directory));
    } else {
        const struct field fields[] = {{"version", json_integer(JSON_VERSION)},
                                       {"directory", json_text(directory)},
                                       {"snapshots", snapshots}};
        write_data(&output, json_fields(fields, COUNT(fields)), "snapshots",
                   "file,state,age_ns,library,driver,visible_devices,start_ns");
    }
    close_output(&output);
    return EXIT_SUCCESS;
}
