#include "profile/sites.h"

#include "base/text.h"
#include "common/python_files.h"
#include "profile/runtime.h"

#include <string.h>

enum { MAX_FRAMES = 4 * RECORD_FRAMES }; /* with inlined functions */

/* A native stack, innermost first. */
struct trace {
    const struct frame *frames[MAX_FRAMES];
    int depth;
    int site; /* the innermost frame outside the vendor's code; `depth` if there is none */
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

static bool is_interpreter(const char *path)
{
    return starts_with_any(basename(path), (const char *const[]){"python", "libpython", NULL});
}

/* What lies between a Go function and the C function that it calls. */
static bool is_cgo_stub(const char *function)
{
    static const char *const prefixes[] = {"_cgo_", "runtime.asmcgocall", "runtime.cgocall", NULL};
    return function && (starts_with_any(function, prefixes) || strstr(function, "._Cfunc_") ||
                        strstr(function, "._C2func_"));
}

static bool is_go_runtime(const char *function)
{
    return function && starts_with(function, "runtime.");
}

/* A static runtime's inner functions may have any name or none, but are reached through one that
 * is known. So the site follows the last known one, unless another library lies between. */
static void find_site(struct trace *trace)
{
    for (int i = 0; i < trace->depth; i++) {
        const struct place *place = &trace->frames[i]->place;
        bool searching = trace->site == i;
        if (is_libc(place->module) || is_cgo_stub(place->function)) {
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
        if (stack->python_depth && is_interpreter(record->text + module->path))
            break; /* from here on, Python's own frames say more */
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
                          .file = frame->file ? intern(record->text + frame->file) : NULL,
                          .line = frame->line};
}

/* Code that comes with a library: its headers and sources, or a shared object without lines. */
static bool is_library_code(const struct place *place)
{
    static const char *const directories[] = {"/usr/include/",
                                              "/include/c++/",
                                              "/include/cub/",
                                              "/include/thrust/",
                                              "/include/cuda/",
                                              "/include/cccl/",
                                              "/include/cutlass/",
                                              "/site-packages/",
                                              "/dist-packages/",
                                              "/pkg/mod/",
                                              "github.com/NVIDIA/go-nvml",
                                              "/.cargo/registry/",
                                              "/rustc/"};
    if (!place->file)
        return strstr(basename(place->module), ".so");
    for (size_t i = 0; i < COUNT(directories); i++)
        if (strstr(place->file, directories[i]))
            return true;
    return false;
}

/* The innermost that has a name, among the frames of the module that asked. */
static struct place native_asker(const struct trace *trace, int end)
{
    const struct place *first = &trace->frames[trace->site]->place;
    for (int i = trace->site; i < end && trace->frames[i]->place.module == first->module; i++)
        if (trace->frames[i]->place.function)
            return trace->frames[i]->place;
    return *first;
}

/* Beyond libc or an interpreter there is only what started the thread. */
static void find_native_user(struct origin *origin, const struct trace *trace)
{
    origin->place = trace->site < trace->depth ? trace->frames[trace->site]->place : other_place();
    for (int i = trace->site; i < trace->depth; i++) {
        const struct place *place = &trace->frames[i]->place;
        if (is_libc(place->module) || is_interpreter(place->module))
            return;
        if (is_library_code(place) || is_cgo_stub(place->function) ||
            is_go_runtime(place->function))
            continue;
        if (!place->function && !place->file)
            return; /* a stripped program's offset says less than the library's frame */
        origin->place = *place;
        if (i > trace->site)
            origin->asker = native_asker(trace, i);
        return;
    }
}

static void find_python_user(struct origin *origin, const struct trace *trace,
                             const struct record *record, const struct record_stack *stack)
{
    uint32_t user = 0;
    for (uint32_t i = 1; i < stack->python_depth; i++)
        if (python_owner_of(record->text + stack->python[i].file) >
            python_owner_of(record->text + stack->python[user].file))
            user = i;
    origin->place = python_place(record, &stack->python[user]);

    static const char *const bridges[] = {"_ctypes", "_cffi_backend", NULL};
    if (trace->site < trace->depth &&
        !is_library(trace->frames[trace->site]->place.module, bridges))
        origin->asker = native_asker(trace, trace->depth);
    if (!origin->asker.function && user > 0)
        origin->asker = python_place(record, &stack->python[0]);
}

static const char *called_from(const char *caller, const char *folded)
{
    return format("%s;%s", printable(caller, ";"), folded);
}

static const char *fold(const struct origin *origin)
{
    const char *folded = origin->entry ? called_from(origin->entry, "") : "";
    for (size_t i = 0; i < origin->depth; i++) {
        const struct place *place = &origin->chain[i];
        bool named = place->module && place->function && (i > 0 || !place->file);
        folded = called_from(named ? place->function : describe_place(place), folded);
    }
    return intern(*folded ? folded : "other;");
}

static void add_chain(struct tracer *tracer, struct origin *origin, const struct trace *trace,
                      const struct record *record, const struct record_stack *stack)
{
    struct place chain[MAX_FRAMES + RECORD_PYTHON_FRAMES];
    for (int i = trace->site; i < trace->depth; i++)
        if (!is_cgo_stub(trace->frames[i]->place.function))
            chain[origin->depth++] = trace->frames[i]->place;
    for (uint32_t i = 0; i < stack->python_depth; i++)
        chain[origin->depth++] = python_place(record, &stack->python[i]);
    size_t size = origin->depth * sizeof *chain;
    origin->chain = memcpy(map_at(&tracer->chain_map, chain, size, size), chain, size);
    origin->folded = fold(origin);
}

/* Its entry in `stacks`, by contents that are the same in every record. */
static const struct origin **known_origin(struct tracer *tracer, const struct record *record,
                                          const struct record_stack *stack)
{
    struct step {
        const char *name, *version;
        uint64_t position;
    } key[RECORD_FRAMES + RECORD_PYTHON_FRAMES], *step = key;
    for (const struct record_frame *at = stack->frames; at < stack->frames + stack->depth; at++)
        if (at->module != RECORD_NONE && at > stack->frames && at->module == at[-1].module) {
            *step = (struct step){step[-1].name, step[-1].version, at->offset}; /* saves hashing */
            step++;
        } else if (at->module != RECORD_NONE) {
            *step++ = (struct step){intern(record->text + record->modules[at->module].path),
                                    intern(record->text + record->modules[at->module].build_id),
                                    at->offset};
        }
    for (uint32_t i = 0; i < stack->python_depth; i++) {
        struct place place = python_place(record, &stack->python[i]);
        *step++ = (struct step){place.function, place.file, place.line};
    }
    return map_at(&tracer->stacks, key, (step - key) * sizeof *step, sizeof(void *));
}

const struct origin *find_origin(struct tracer *tracer, const struct record *record, int32_t index)
{
    static const struct record_stack empty;
    const struct record_stack *stack = index == RECORD_NONE ? &empty : &record->stacks[index];
    const struct origin **known = known_origin(tracer, record, stack);
    if (*known)
        return *known;
    struct trace trace = trace_of(&tracer->modules, record, stack);
    struct origin origin = {.entry = trace.entry};
    if (stack->python_depth)
        find_python_user(&origin, &trace, record, stack);
    else
        find_native_user(&origin, &trace);
    if (tracer->chains)
        add_chain(tracer, &origin, &trace, record, stack);
    struct origin *shared = map_at(&tracer->origins, &origin, sizeof origin, sizeof origin);
    *shared = origin;
    return *known = shared;
}
