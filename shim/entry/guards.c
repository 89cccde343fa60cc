/* Sanitizers call dlsym while they start, so this is not instrumented. */
#include "guards.h"

#include "entry.h"
#include "loader/imports.h"
#include "loader/loads.h"
#include "loader/patch.h"
#include "rebind.h"
#include "snapshot/key.h"
#include "snapshot/snapshot.h"

#include <errno.h>

_Static_assert((int)GUARD_VARIABLE < THUNK_EXTRA_KINDS, "each guard is a kind of thunk");

enum guard guard_for(const char *name)
{
    static const struct {
        char name[17];
        uint8_t guard;
    } known[] = {
        {"cuGetErrorName", NO_GUARD}, {"cuGetErrorString", NO_GUARD}, {"fork", GUARD_PROCESS},
        {"_Fork", GUARD_PROCESS},     {"daemon", GUARD_PROCESS},      {"forkpty", GUARD_PROCESS},
        {"setuid", GUARD_PROCESS},    {"seteuid", GUARD_PROCESS},     {"setreuid", GUARD_PROCESS},
        {"setresuid", GUARD_PROCESS}, {"chroot", GUARD_PROCESS},      {"unshare", GUARD_PROCESS},
        {"setns", GUARD_PROCESS},     {"clearenv", GUARD_PROCESS},    {"setenv", GUARD_VARIABLE},
        {"putenv", GUARD_VARIABLE},   {"unsetenv", GUARD_VARIABLE},
    };
    if (!name || (name[0] == '_' && name[1] != 'F')) /* most are C++ */
        return NO_GUARD;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (names_are_equal(known[i].name, name))
            return known[i].guard;
    return name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z' ? GUARD_DRIVER
                                                                                : NO_GUARD;
}

static void *guard_around(enum guard guard, void *real)
{
    if (address_is_ours(real))
        return real;
    struct thunk *thunk = thunk_for(FUNCTION_COUNT + guard, real, (void *)thunk_guard);
    return thunk ? code_of_thunk(thunk) : NULL;
}

void *guard_lookup(enum guard guard, void *real)
{
    void *guarded = guard_around(guard, real);
    if (!guarded)
        snapshot_end();
    return guarded ?: real;
}

int enter_by_guard(struct thunk *thunk, const word *arguments)
{
    enum guard guard = thunk->function - FUNCTION_COUNT;
    if (guard == GUARD_PROCESS)
        snapshot_end_wholly();
    else if (guard == GUARD_VARIABLE && snapshot_stage != OVER && arguments[0] &&
             key_has_variable((const char *)arguments[0]))
        snapshot_end_wholly();
    if (guard != GUARD_DRIVER)
        return 0;
    int error = snapshot_end();
    if (snapshot_stage == OVER)
        thunk_retarget(thunk, (void *)thunk_forward);
    return error;
}

static bool is_wanted(const char *name)
{
    enum guard guard = guard_for(name);
    return guard != NO_GUARD && (guard != GUARD_DRIVER || function_named(name) == FUNCTION_COUNT);
}

static bool defines(const struct object *object, void *import)
{
    return !address_is_ours((void *)object->start) &&
           symbol_named(object, ((struct import *)import)->name,
                        ((struct import *)import)->version);
}

static bool is_driver(const struct object *object)
{
    return !address_is_ours((void *)object->start) && symbol_named(object, "cuInit", UNVERSIONED);
}

static _Thread_local bool objects_have_run;

static bool guard_import(const struct object *object, const struct import *import)
{
    enum guard guard = guard_for(import->name);
    struct object owner, rival;
    void *real = NULL;
    if (import->is_bound)
        __builtin_memcpy(&real, import->place, sizeof real);
    if (real ? !object_at(real, &owner) : !object_find(defines, (void *)import, &owner))
        return true;
    if (guard == GUARD_DRIVER) {
        /* Which of several definitions the loader would choose is not worth finding out. */
        if (!real && object_find_from(owner.position + 1, defines, (void *)import, &rival))
            return false;
        if (!is_driver(&owner) && !object_named("libcuda.so.1", &rival))
            return true; /* such as cuFileRead */
        /* What such an import has led to may be anywhere by now. */
        if (objects_have_run && is_driver(&owner) &&
            (!import->is_call || names_are_equal(import->name, "cuGetExportTable")))
            return false;
    }
    void *guarded =
        guard_around(guard, real ?: object_symbol(&owner, import->name, import->version));
    return guarded && object_patch(object, import->place, &guarded, sizeof guarded);
}

/* The driver and the runtime that is put off call these functions themselves as they start. */
static bool resists(const struct object *object, void *unused)
{
    return !address_is_ours((void *)object->start) && !snapshot_stands_for((void *)object->start) &&
           !is_driver(object) && !imports_each(object, is_wanted, guard_import);
}

/* No object may be patched that another thread has yet to relocate. None is added during a search.
 */
static bool resists_or_is_new(const struct object *object, void *unused)
{
    return (object->position == 0 && !all_objects_are_relocated()) || resists(object, NULL);
}

bool guard_all_objects(void)
{
    notice_unloads_after_loads();
    objects_have_run = true;
    return !object_find(resists_or_is_new, NULL, NULL);
}

void guard_new_objects(unsigned first)
{
    if (likely(snapshot_stage == OVER) || snapshot_stage == WAITING || snapshot_stage == LEARNING)
        return;
    notice_unloads_after_loads();
    objects_have_run = false;
    if (object_find_from(first, resists, NULL, NULL))
        snapshot_end();
}
