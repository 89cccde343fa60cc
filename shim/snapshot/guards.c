/* Which functions outside the table would notice that the driver's start is put off.
 * Sanitizers call dlsym while they start, so this is not instrumented. */
#include "common/names.h"
#include "elf/symbols.h"
#include "fingerprint.h"
#include "forecast.h"
#include "stage.h"

enum guard snapshot_guard_for(const char *name)
{
    static const struct {
        char name[17];
        uint8_t guard;
    } known[] = {
        {"fork", GUARD_PROCESS},     {"_Fork", GUARD_PROCESS},     {"daemon", GUARD_PROCESS},
        {"forkpty", GUARD_PROCESS},  {"setuid", GUARD_PROCESS},    {"seteuid", GUARD_PROCESS},
        {"setreuid", GUARD_PROCESS}, {"setresuid", GUARD_PROCESS}, {"chroot", GUARD_PROCESS},
        {"unshare", GUARD_PROCESS},  {"setns", GUARD_PROCESS},     {"clearenv", GUARD_PROCESS},
        {"setenv", GUARD_VARIABLE},  {"putenv", GUARD_VARIABLE},   {"unsetenv", GUARD_VARIABLE},
        {"on_exit", GUARD_PROCESS},  {"__cxa_atexit", GUARD_EXIT},
    };
    bool is_over = process_started() && snapshot_stage == OVER;
    if ((is_over && !settings.record.start) || is_in_own_call)
        return NO_GUARD;
    if (name[0] == '_' && name[1] != 'F' && name[1] != '_') /* most are C++ */
        return NO_GUARD;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (names_are_equal(known[i].name, name))
            return is_over && known[i].guard == GUARD_EXIT ? NO_GUARD : known[i].guard;
    return !is_over && snapshot_is_driver_name(name) ? GUARD_DRIVER : NO_GUARD;
}

/* A record's forecast needs two kinds, whether or not there is a snapshot. */
bool snapshot_wants_imports(enum guard guard)
{
    return snapshot_is_put_off() ||
           (settings.record.start && (guard == GUARD_PROCESS || guard == GUARD_VARIABLE));
}

/* Other libraries have names like the driver's too, such as cuFileRead. */
bool snapshot_guards(enum guard guard, const struct object *owner)
{
    return guard != GUARD_DRIVER || symbol_named(owner, "cuInit", UNVERSIONED);
}

/* The driver and the runtime that is put off change variables and fork as they start. */
bool snapshot_guards_import(enum guard guard, const struct object *importer)
{
    return !object_answers_to(importer, CUDA_DRIVER_LIBRARY) &&
           (guard == GUARD_EXIT || !source_contains((void *)importer->start));
}

int snapshot_enter_guard(enum guard guard, const char *name, word *arguments, bool *is_still_needed)
{
    const char *variable = guard == GUARD_VARIABLE ? (const char *)arguments[0] : NULL;
    if (guard == GUARD_EXIT)
        *is_still_needed = stage_note_handler(arguments);
    if (guard == GUARD_PROCESS || (variable && fingerprint_has_variable(variable))) {
        forecast_change();
        stage_end_wholly(name);
    }
    if (guard != GUARD_DRIVER)
        return 0;
    int error = snapshot_end(name);
    *is_still_needed = snapshot_stage != OVER;
    return error;
}
