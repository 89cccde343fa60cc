#include "entry.h"

#include "cache/miss.h"
#include "elf/loads.h"
#include "guards.h"
#include "hold/hold.h"
#include "snapshot/snapshot.h"
#include "start.h"
#include "vendors/calls.h"

struct binding export_bindings[VERSION_SLOTS][FUNCTION_COUNT];

static hook *hook_of(enum function function)
{
#define HOOK_OF_CACHE(name, its_hook) \
    case FN_##name:                   \
        return its_hook;
#define HOOK_OF_HOOK HOOK_OF_CACHE
#define HOOK_OF_FORWARD(...)
#define HOOK_OF_WATCH(...)
    switch (function) { // NOLINTBEGIN(bugprone-branch-clone): functions may share a hook
#define ROW(kind, name, its_hook, ...) HOOK_OF_##kind(name, its_hook)
#include "api/functions.def"
    default: // NOLINTEND(bugprone-branch-clone)
        return NULL;
    }
}

static const char *version_of(enum api api, unsigned slot)
{
#define VERSION_IF(its_slot, version, its_api)  \
    if (api == (its_api) && slot == (its_slot)) \
        return version;
    CUDA_RUNTIME_VERSIONS(VERSION_IF, CUDA_RUNTIME)
    OPENCL_VERSIONS(VERSION_IF, OPENCL)
    return UNVERSIONED;
}

static int dispatch(enum function function, void *real, const word *with)
{
    hook *its_hook = hook_of(function);
    return its_hook ? its_hook(with[0], with[1], with[2], with[3], with[4], real)
                    : call_observed(function, real, with);
}

/* Then a call must not jump straight to its hook, or to the real function. */
INLINE bool needs_care(enum function function)
{
    return hold_sees(function) || snapshot_sees(function);
}

INLINE int enter(enum function function, void *real, const word *with)
{
    if (likely(function_rows[function].flags & ONLY_TIMED && !needs_care(function)))
        return call_timed(function, real, with);
    if (snapshot_sees(function))
        return snapshot_call(function, real, with, dispatch, guard_all_objects);
    return hold_sees(function) ? hold_call(function, real, with, dispatch)
                               : dispatch(function, real, with);
}

int enter_by_export(struct binding *binding, const word *arguments, const void *caller)
{
    /* An export whose own binding stays empty always comes here. */
    static struct binding careful_bindings[VERSION_SLOTS * FUNCTION_COUNT];
    unsigned index = ((uintptr_t)binding - (uintptr_t)export_bindings) / sizeof *binding;
    enum function function = index % FUNCTION_COUNT;
    enum api api = function_rows[function].api;
    start();
    if (needs_care(function))
        binding = &careful_bindings[index];
    void *real = binding_find(binding, caller, function_name(function),
                              version_of(api, index / FUNCTION_COUNT), NULL);
    return real ? enter(function, real, arguments) : status_when_absent(api);
}

NOINLINE int enter_thunk_with_care(struct thunk *thunk, const word *arguments)
{
    start();
    if (unlikely(settings.snapshot) && !needs_care(thunk->function) && hook_of(thunk->function))
        thunk_retarget(thunk, hook_of(thunk->function));
    return enter(thunk->function, load_relaxed(&thunk->real), arguments);
}

int enter_by_thunk(struct thunk *thunk, const word *arguments)
{
    /* Mode profile uses no snapshot. */
    if (likely(process_profiles() && !settings.hold_nvml &&
               function_rows[thunk->function].flags & ONLY_TIMED))
        return call_timed(thunk->function, load_relaxed(&thunk->real), arguments);
    return enter_thunk_with_care(thunk, arguments);
}

bool lookup_is_intercepted(enum function function)
{
    bool is_started = start();
    bool is_needed = function_rows[function].flags & (OPENS_SESSION | ENDS_ANYTHING) ||
                     hook_of(function) || hold_sees(function) ||
                     (snapshot_sees(function) && (!is_started || snapshot_sees_lookups()));
    if (!is_started) /* too early to know, and a thunk forwards if it must */
        return is_needed;
    /* A bad setting needs a query in order to be reported. */
    return (settings.mode != MODE_OFF || *settings_complaint) && (is_needed || record_wanted);
}

void lookup_passes_by(enum function function)
{
    const struct row *row = &function_rows[function];
    calls_go_unseen(function);
    if (row->flags & (ENDS_SESSION | ENDS_LIVE))
        store_refuse(row->api);
    if (row->api == NVML)
        hold_give_up();
    if (row->api == CUDA_DRIVER)
        snapshot_end();
}

void *lookup_result(enum function function, void *real)
{
    if (address_is_ours(real))
        return real;
    void *target = needs_care(function) ? NULL : hook_of(function);
    struct thunk *thunk = thunk_for(function, real, target ?: (void *)thunk_without_hook);
    if (thunk)
        return code_of_thunk(thunk);
    lookup_passes_by(function);
    /* Answers that those calls could end must not be used. */
    if (function_rows[function].flags & ENDS_ANYTHING)
        slow_reasons |= SLOW_OFF;
    return real;
}
