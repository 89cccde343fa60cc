/* A pid may be in use again, or have executed another program. But a process keeps its record
 * mapped for as long as it lives, even one that it does not count in. */
#include "profile/liveness.h"

#include "base/memory.h"
#include "base/proc.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

bool ran_here(const struct record *record)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return strcmp(record->text + record->header.host, host) == 0;
}

static bool has_name(const char *line, void *name)
{
    return strstr(line, name);
}

bool is_running(const struct record *record, const char *path)
{
    return !record->header.exited && ran_here(record) &&
           look_at_mappings(record->header.pid, has_name, basename(path)) == PRESENT;
}

static struct map mapped_names;

static bool *is_mapped(const char *name)
{
    return map_at(&mapped_names, name, strcspn(name, "\n"), sizeof(bool));
}

static bool note_name(const char *line, void *unused)
{
    (void)unused;
    if (strstr(line, RECORD_SUFFIX "\n"))
        *is_mapped(basename(line)) = true;
    return false;
}

/* A container may share the host's name and not its pids, so its record names the wrong process. */
static bool is_mapped_by_any(const char *name)
{
    static bool has_looked;
    DIR *processes = has_looked ? NULL : opendir("/proc");
    has_looked = true;
    for (const struct dirent *entry; processes && (entry = readdir(processes));)
        look_at_mappings((int)strtol(entry->d_name, NULL, 10), note_name, NULL);
    if (processes)
        closedir(processes);
    return *is_mapped(name);
}

bool has_finished(const struct record *record, const char *path)
{
    int pid = record->header.pid;
    if (record->header.exited)
        return true;
    if (!ran_here(record) || pid <= 0)
        return false;
    bool is_gone = kill(pid, 0) != 0 && errno == ESRCH;
    return (is_gone || look_at_mappings(pid, has_name, basename(path)) == ABSENT) &&
           !is_mapped_by_any(basename(path));
}
