/* Tells a record whether anything but its queries would end a snapshot, whether or not there is
 * one. A report advises the snapshot only if nothing would, so each doubt counts against it. */
#include "forecast.h"

#include "common/mps_daemon.h"
#include "common/names.h"
#include "elf/symbols.h"
#include "profile/profile.h"
#include "vendors/driver_start.h"

#include <dlfcn.h>
#include <string.h>

/* Only the first doubt changes the forecast, and only one of the program's: CUDA loads, unloads and
 * looks up for itself as it starts and ends, which with a snapshot it would not. */
static bool may_count(const void *caller)
{
    struct object object;
    if (!settings.record.start || !profile_has_only_queries() || timing_is_in_query())
        return false;
    return !caller || !object_at(caller, &object) ||
           !(name_starts_with(basename(object.path), "libnvidia-") ||
             symbol_named(&object, "cuInit", UNVERSIONED) ||
             symbol_named(&object, "cudaGetDeviceCount", UNVERSIONED));
}

void snapshot_note_driver_function(void)
{
    if (may_count(NULL))
        profile_note_snapshot_would_end();
}

void forecast_change(void)
{
    if (driver_was_started && may_count(NULL))
        profile_note_snapshot_would_end();
}

static bool has_runtime(void)
{
    return definitions_of("cudaGetDeviceCount", UNVERSIONED).count;
}

/* A runtime that a snapshot answers has not loaded the driver. */
void forecast_load(const char *path, int flags, const void *caller)
{
    if (driver_was_started && may_count(caller) &&
        ((!(flags & RTLD_NOLOAD) && !object_named(path, NULL)) ||
         (strstr(path, "libcuda.so") && has_runtime())))
        profile_note_snapshot_would_end();
}

void forecast_close(const void *caller)
{
    if (driver_was_started && may_count(caller) && has_runtime())
        profile_note_snapshot_would_end();
}

void forecast_exit(void)
{
    if (driver_was_started && may_count(NULL) &&
        (definitions_of("cuInit", UNVERSIONED).count > 1 || mps_daemon_runs()))
        profile_note_snapshot_would_end();
}
