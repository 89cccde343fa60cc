#include "leftovers.h"

#include "base/clock.h"
#include "base/proc.h"
#include "common/command_line.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Helpers such as Python's resource tracker end a moment after their program. */
static const int64_t GRACE_NS = 1000000000;

enum risk { NO_LEFTOVER, MAY_ASK, HAS_GPU_LIBRARY, HAS_ASKED };

struct leftover {
    enum risk risk;
    int pid;
};

/* The first entry of /proc/PID/NAME that has `text`; NULL if none has. */
static const char *find_entry(int pid, const char *name, const char *text)
{
    char *entry = NULL;
    size_t size = 0;
    const char *found = NULL;
    FILE *file = open_part(pid, name);
    while (file && !found && getdelim(&entry, &size, '\0', file) > 0)
        found = strstr(entry, text) ? format("%s", entry) : NULL;
    free(entry);
    if (file)
        fclose(file);
    return found;
}

/* An exec cuts a reading of the environment short, and shows none until the new code is in place.
 * Code at address zero means an exec, unless ours is there too, as in gVisor. A whole exec shows as
 * a stack that has moved, and so only where addresses are randomised. */
static bool has_setting(int pid, const char *setting)
{
    int64_t deadline = clock_ns(CLOCK_MONOTONIC) + GRACE_NS;
    for (struct layout before; (before = live_layout(pid)).size; usleep(1000)) {
        if (find_entry(before.id, "environ", setting))
            return true;
        bool met_exec = before.code_end ? layout_of(before.id).stack != before.stack
                                        : layout_of(getpid()).code_end != 0;
        if (!met_exec || clock_ns(CLOCK_MONOTONIC) > deadline)
            break;
    }
    return false;
}

/* True once the risk can rise no further. */
static bool raise_risk(const char *mapping, void *so_far)
{
    static const char *const GPU_LIBRARIES[] = {"/libcuda.so", "/libcudart", "/libnvidia-ml.",
                                                "/libOpenCL",  "/libcnrt",   NULL};
    enum risk *risk = so_far;
    for (const char *const *library = GPU_LIBRARIES; *library; library++)
        if (strstr(mapping, *library))
            *risk = HAS_GPU_LIBRARY;
    if (strstr(mapping, RECORD_SUFFIX "\n"))
        *risk = HAS_ASKED;
    return *risk == HAS_ASKED;
}

static enum risk risk_of(int pid, const char *setting)
{
    if (pid == getpid() || !has_setting(pid, setting))
        return NO_LEFTOVER;
    enum risk risk = MAY_ASK;
    look_at_mappings(pid, raise_risk, &risk);
    return risk;
}

static struct leftover riskiest(const char *setting)
{
    struct leftover worst = {NO_LEFTOVER};
    glob_t processes = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        int pid = (int)strtol(processes.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        enum risk risk = risk_of(pid, setting);
        worst = risk > worst.risk ? (struct leftover){risk, pid} : worst;
    }
    globfree(&processes);
    return worst;
}

/* A process can fork and end after it was listed and before it is read. */
static struct leftover look_twice(const char *setting)
{
    struct leftover found = riskiest(setting);
    return found.risk ? found : riskiest(setting);
}

void look_for_leftovers(struct profile *profile, const char *run)
{
    const char *setting = format("PROPCACHE_RUN=%s", run);
    int64_t deadline = clock_ns(CLOCK_MONOTONIC) + GRACE_NS;
    struct leftover found;
    while ((found = look_twice(setting)).risk && found.risk != HAS_ASKED &&
           clock_ns(CLOCK_MONOTONIC) < deadline)
        usleep(20000);
    if (!found.risk)
        return;
    char *name = format("%s", find_entry(live_layout(found.pid).id, "cmdline", "") ?: "?");
    shorten_process_title(name, strlen(name));
    const char *what = format("%s, pid %d, outlived the program", basename(name), found.pid);
    if (found.risk == MAY_ASK)
        profile->doubt = what;
    else
        profile_add_gap(profile, what);
}
