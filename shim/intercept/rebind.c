#include "rebind.h"

#include "elf/patch.h"
#include "elf/references.h"
#include "elf/scope.h"
#include "entry.h"
#include "guards.h"

#include <errno.h>

extern HIDDEN const char exports_start[], exports_end[];

static _Atomic uint64_t loads_done;

/* An export finds its real function by the caller, and so fails for a pointer that is handed to
 * another library. A thunk stands for one function. It keeps a library's own calls cached, but
 * an address is the real one, unless the cache must see the call. */
static void *function_for(const struct reference *reference, void *real)
{
    enum function function = function_named(reference->name);
    bool is_watched = function_rows[function].flags & (ENDS_ANYTHING | OPENS_SESSION);
    if ((reference->kind != ADDRESS || is_watched) && lookup_is_intercepted(function))
        return lookup_result(function, real);
    return real;
}

/* A constructor that ran before this may have set the variable. */
static bool is_blank(const struct reference *copy)
{
    for (size_t i = 0; i < copy->size; i++)
        if (((const char *)copy->place)[i])
            return false;
    return true;
}

static void copy_variable(const struct object *program, const struct reference *copy, void *source)
{
    struct object library;
    if (!is_blank(copy) || !object_at(source, &library))
        return;
    size_t size = symbol_named(&library, copy->name, copy->version)->st_size;
    object_patch(program, copy->place, source, size < copy->size ? size : copy->size);
}

static void rebind(const struct object *object, const struct reference *reference)
{
    struct first_binding rightful = scope_bind(object, reference->name, reference->version);
    void *target = rightful.address;
    if (reference->kind == COPY) {
        if (target)
            copy_variable(object, reference, target);
        return;
    }
    if (!target && !reference->is_weak)
        return;
    if (target && !rightful.is_variable) {
        /* A call that goes to another library stays with the export, which sees that library
         * leave. A lazy one may also pass it by, under RTLD_DEEPBIND. */
        if (!reference->is_own || (reference->kind == CALL && rightful.has_global_rival))
            return;
        target = function_for(reference, target);
    }
    uintptr_t value = (uintptr_t)target + reference->addend;
    object_patch(object, reference->place, &value, sizeof value);
}

static bool has_reference(const struct object *object, void *scan)
{
    return !address_is_ours((void *)object->start) && reference_find(object, scan);
}

static void rebind_from(unsigned position)
{
    struct reference_scan scan = {exports_start, exports_end};
    struct object object;
    while (object_find_from(position, has_reference, &scan, &object)) {
        do
            rebind(&object, &scan.found);
        while (reference_find(&object, &scan));
        scan.next = 0;
        position = object.position + 1;
    }
}

/* The loader relocates all objects of one dlopen before it initialises the first. So the first
 * call serves them all, also those that make no call. */
void rebind_new_objects(const void *caller)
{
    uint64_t done = loads_done;
    if (done && objects_loaded() == done)
        return;
    /* New objects join the end of the list. If some have left again, old ones are seen twice. */
    struct census now = objects_count();
    unsigned first = !done ? 0 : now.loads - done < now.count ? now.count - (now.loads - done) : 1;
    /* A new caller is inside dlopen, and holds the loader's lock. One that came with the program
     * does not, and the new objects may be those that another thread is still relocating. */
    if (done && !object_at_from(first, caller, NULL))
        return;
    loads_done = now.loads;
    int saved_errno = errno;
    rebind_from(first);
    guard_new_objects(first);
    errno = saved_errno;
}

bool all_objects_are_relocated(void)
{
    return objects_loaded() == loads_done;
}
