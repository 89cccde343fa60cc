#include "profile/sites.h"

#include "base/text.h"
#include "profile/runtime.h"

#include <string.h>

enum { MAX_FRAMES = 4 * RECORD_FRAMES }; /* with inlined functions */

/* A native stack, innermost first. */
struct trace {
    const struct frame *frames[MAX_FRAMES];
    int depth;
    int site; /* the user's innermost frame; `depth` if there is none */
    const char *entry;
};

static struct place other_place(void)
{
    return (struct place){.function = intern("other")};
}

/* A renamed copy goes on with a hyphen: libcudart-9335f6a2.so.12. */
static bool is_library(const char *path, const char *const names[])
{
    const char *file = basename(path);
    for (; *names; names++)
        if (starts_with(file, *names) && strchr(".-", file[strlen(*names)]))
            return true;
    return false;
}

static bool is_vendor_module(const char *path)
{
    static const char *const names[] = {"libcuda",   "libcudart",    "libOpenCL",
                                        "libnvidia", "libffi",       "libcnrt",
                                        "libcndrv",  "libpropcache", NULL};
    return is_library(path, names);
}

static bool is_libc(const char *path)
{
    return is_library(path, (const char *const[]){"libc", "libpthread", NULL});
}

/* A static runtime's inner functions may have any name or none, but are reached through one that
 * is known. So the site follows the last known one, unless another library lies between. */
static void find_site(struct trace *trace)
{
    for (int i = 0; i < trace->depth; i++) {
        const struct place *place = &trace->frames[i]->place;
        bool searching = trace->site == i;
        if (is_libc(place->module)) {
            trace->site += searching;
        } else if (!searching && place->module != trace->frames[trace->site]->place.module) {
            return;
        } else if (is_vendor_module(place->module)) {
            trace->site = i + 1;
        } else if (is_runtime_code(place->function, place->file) &&
                   (searching || is_runtime_entry(place->function))) {
            trace->site = i + 1;
            trace->entry = is_runtime_entry(place->function) ? place->function : trace->entry;
        } else if (!trace->entry && trace->frames[i]->seeming_entry) {
            trace->site = i + 1;
            trace->entry = trace->frames[i]->seeming_entry;
        }
    }
}

static struct trace trace_of(struct map *modules, const struct record *record,
                             const struct record_stack *stack)
{
    struct trace trace = {0};
    for (const struct record_frame *at = stack->frames; at < stack->frames + stack->depth; at++) {
        if (at->module == RECORD_NONE)
            continue;
        const struct record_module *module = &record->modules[at->module];
        const struct frame *frame = resolve_frame(modules, record->text + module->path,
                                                  record->text + module->build_id, at->offset);
        for (; frame && trace.depth < MAX_FRAMES; frame = frame->inlined_in)
            trace.frames[trace.depth++] = frame;
    }
    find_site(&trace);
    return trace;
}

static struct place python_place(const struct record *record,
                                 const struct record_python_frame *frame)
{
    return (struct place){.function = intern(record->text + frame->function),
                          .file = intern(record->text + frame->file),
                          .line = frame->line};
}

static struct place python_site(const struct record *record, const struct record_stack *stack)
{
    for (uint32_t i = 0; i < stack->python_depth; i++) {
        const char *file = record->text + stack->python[i].file;
        if (!strstr(file, "/site-packages/") && !strstr(file, "/dist-packages/") &&
            !starts_with(file, "<frozen "))
            return python_place(record, &stack->python[i]);
    }
    return python_place(record, &stack->python[0]);
}

static const char *called_from(const char *caller, const char *folded)
{
    return format("%s;%s", printable(caller, ";"), folded);
}

static bool is_interpreter(const struct place *place)
{
    return starts_with_any(basename(place->module),
                           (const char *const[]){"python", "libpython", NULL});
}

static const char *fold(struct map *modules, const struct record *record,
                        const struct record_stack *stack)
{
    struct trace trace = trace_of(modules, record, stack);
    const char *folded = trace.entry ? called_from(trace.entry, "") : "";
    for (int i = trace.site; i < trace.depth; i++) {
        const struct place *place = &trace.frames[i]->place;
        if (stack->python_depth && is_interpreter(place))
            break; /* from here on, Python's own frames say more */
        bool named = place->function && (i > trace.site || !place->file);
        folded = called_from(named ? place->function : describe_place(place), folded);
    }
    for (uint32_t i = 0; i < stack->python_depth; i++) {
        struct place place = python_place(record, &stack->python[i]);
        folded = called_from(describe_place(&place), folded);
    }
    return intern(*folded ? folded : "other;");
}

/* Its entry in `origins`, by contents that are the same in every record. */
static struct origin *known_origin(struct tracer *tracer, const struct record *record,
                                   const struct record_stack *stack)
{
    struct step {
        const char *name, *version;
        uint64_t position;
    } key[RECORD_FRAMES + RECORD_PYTHON_FRAMES], *step = key;
    for (const struct record_frame *at = stack->frames; at < stack->frames + stack->depth; at++)
        if (at->module != RECORD_NONE)
            *step++ = (struct step){intern(record->text + record->modules[at->module].path),
                                    intern(record->text + record->modules[at->module].build_id),
                                    at->offset};
    for (uint32_t i = 0; i < stack->python_depth; i++) {
        struct place place = python_place(record, &stack->python[i]);
        *step++ = (struct step){place.function, place.file, place.line};
    }
    return map_at(&tracer->origins, key, (step - key) * sizeof *step, sizeof(struct origin));
}

const struct origin *find_origin(struct tracer *tracer, const struct record *record, int32_t index)
{
    static const struct record_stack empty;
    const struct record_stack *stack = index == RECORD_NONE ? &empty : &record->stacks[index];
    struct origin *origin = known_origin(tracer, record, stack);
    if (origin->place.function || origin->place.module)
        return origin;
    if (stack->python_depth) {
        origin->place = python_site(record, stack);
    } else {
        struct trace trace = trace_of(&tracer->modules, record, stack);
        origin->place = trace.site < trace.depth ? trace.frames[trace.site]->place : other_place();
        origin->entry = trace.entry;
    }
    if (tracer->folds)
        origin->folded = fold(&tracer->modules, record, stack);
    return origin;
}
