/* What the process needs the driver for, beyond its queries. That decides a report's advice. */
#include "base/lock.h"
#include "base/sanitizer.h"
#include "common/names.h"
#include "copy.h"
#include "run.h"
#include "sites.h"

bool profile_watches_work(const char *name)
{
    static const char prefixes[][23] = {
        "cuArray3DCreate", "cuArrayCreate",          "cuGraphLaunch",
        "cuGraphics",      "cuImportExternal",       "cuIpcOpen",
        "cuLaunch",        "cuLinkCreate",           "cuMemAlloc",
        "cuMemCreate",     "cuMemHostAlloc",         "cuMemImport",
        "cuMemPoolImport", "cuMipmappedArrayCreate", "cuModuleLoad"};
    bool may_record = !process_started() || settings.record.start;
    for (size_t i = 0; may_record && i < sizeof prefixes / sizeof *prefixes; i++)
        if (name_starts_with(name, prefixes[i]))
            return true;
    return false;
}

static void clear_flag(enum record_flags flag)
{
    if (!(load_relaxed(&run_flags) & flag))
        return;
    run_flags &= ~flag;
    struct record *present = record;
    if (present)
        entries_clear_flags(present, flag);
}

void profile_note_work(void)
{
    clear_flag(RECORD_HAS_NO_WORK);
}

bool profile_has_only_queries(void)
{
    return load_relaxed(&run_flags) & RECORD_ONLY_QUERIES;
}

void profile_note_snapshot_would_end(void)
{
    clear_flag(RECORD_ONLY_QUERIES);
}

void profile_note_late_start(const char *call, enum function credited, unsigned credit_ns)
{
    counters_adjust_saving(credited, -(int64_t)credit_ns);
    if (!record || record->storage == IN_MEMORY)
        return;
    sanitizer_pause();
    int32_t stack = sites_present_stack();
    if (lock_take(RECORD_LOCK)) {
        record_text name = entries_intern(record, call);
        __atomic_store_n(&record->header->late_start_stack, stack, __ATOMIC_RELAXED);
        __atomic_store_n(&record->header->late_start_by, name, __ATOMIC_RELAXED);
        lock_release(RECORD_LOCK);
    }
    copy_write(record); /* this may come after the write at exit */
    sanitizer_resume();
}
