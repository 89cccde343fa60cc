/* Sanitizers call dlsym while they start, so this is not instrumented. */
#include "guards.h"

#include "elf/imports.h"
#include "elf/loads.h"
#include "elf/patch.h"
#include "entry.h"
#include "rebind.h"
#include "snapshot/fingerprint.h"
#include "snapshot/snapshot.h"

_Static_assert((int)GUARD_EXIT < THUNK_EXTRA_KINDS, "each guard is a kind of thunk");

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
        {"putenv", GUARD_VARIABLE},   {"unsetenv", GUARD_VARIABLE},   {"on_exit", GUARD_PROCESS},
        {"__cxa_atexit", GUARD_EXIT},
    };
    if (!name || (name[0] == '_' && name[1] != 'F' && name[1] != '_')) /* most are C++ */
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

/* Other libraries have names of that form too, such as cuFileRead. */
static bool is_in_driver(const void *function)
{
    struct object owner;
    return object_at(function, &owner) && symbol_named(&owner, "cuInit", UNVERSIONED);
}

void *guard_lookup(enum guard guard, void *real)
{
    if (guard == GUARD_DRIVER && !is_in_driver(real))
        return real;
    void *guarded = guard_around(guard, real);
    if (!guarded)
        snapshot_end();
    return guarded ?: real;
}

int enter_by_guard(struct thunk *thunk, word *arguments)
{
    enum guard guard = thunk->function - FUNCTION_COUNT;
    if (guard == GUARD_EXIT && !snapshot_note_handler(arguments))
        thunk_retarget(thunk, (void *)thunk_forward);
    bool changes_key = guard == GUARD_VARIABLE && arguments[0] &&
                       fingerprint_has_variable((const char *)arguments[0]);
    if (guard == GUARD_PROCESS || changes_key)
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

/* The function that an import leads to. NULL if the loader has yet to choose, and might choose
 * any of several or none. */
static void *target_of(const struct import *import, enum guard guard)
{
    struct object owner;
    void *target = NULL;
    if (import->is_bound)
        __builtin_memcpy(&target, import->place, sizeof target);
    else if (object_find(defines, (void *)import, &owner) &&
             (guard != GUARD_DRIVER ||
              !object_find_from(owner.position + 1, defines, (void *)import, NULL)))
        target = object_symbol(&owner, import->name, import->version);
    return target;
}

/* The program may have pointed a variable at something else. */
static bool is_as_loaded(const struct import *import, void *target)
{
    struct object owner;
    return import->is_call || (object_at(target, &owner) &&
                               object_symbol(&owner, import->name, import->version) == target);
}

static bool guard_new_import(const struct object *object, const struct import *import)
{
    enum guard guard = guard_for(import->name);
    void *target = target_of(import, guard);
    if (!target)
        return guard != GUARD_DRIVER;
    if (!is_as_loaded(import, target) || (guard == GUARD_DRIVER && !is_in_driver(target)))
        return true;
    void *guarded = guard_around(guard, target);
    return guarded && object_patch(object, import->place, &guarded, sizeof guarded);
}

/* An object that has run may have copied an address, or one from a table of the driver's. */
static bool guard_old_import(const struct object *object, const struct import *import)
{
    bool may_have_leaked = !import->is_call || names_are_equal(import->name, "cuGetExportTable");
    if (may_have_leaked && guard_for(import->name) == GUARD_DRIVER &&
        is_in_driver(target_of(import, GUARD_DRIVER)))
        return false;
    return guard_new_import(object, import);
}

static bool is_for_exit(const char *name)
{
    return guard_for(name) == GUARD_EXIT;
}

/* The driver and the runtime that is put off change variables and fork as they start. */
static bool resists(const struct object *object, void *guard_import)
{
    return !address_is_ours((void *)object->start) &&
           !object_answers_to(object, CUDA_DRIVER_LIBRARY) &&
           !imports_each(object,
                         snapshot_stands_for((void *)object->start) ? is_for_exit : is_wanted,
                         guard_import);
}

/* No object may be patched that another thread has yet to relocate. None is added during a search.
 */
static bool resists_or_is_new(const struct object *object, void *unused)
{
    return (object->position == 0 && !all_objects_are_relocated()) ||
           resists(object, guard_old_import);
}

bool guard_all_objects(void)
{
    notice_unloads_after_loads();
    return !object_find(resists_or_is_new, NULL, NULL);
}

void guard_new_objects(unsigned first)
{
    if (likely(snapshot_stage == OVER) || snapshot_stage == WAITING || snapshot_stage == LEARNING)
        return;
    notice_unloads_after_loads();
    if (object_find_from(first, resists, guard_new_import, NULL))
        snapshot_end();
}
