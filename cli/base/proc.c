#include "base/proc.h"

#include "base/memory.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

FILE *open_part(int pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

struct layout layout_of(int pid)
{
    enum { THREADS = 20, SIZE = 23, CODE_END = 27, STACK = 28 };
    unsigned long fields[STACK + 1] = {0};
    char text[1024] = "";
    FILE *file = open_part(pid, "stat");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    /* The second field is the name, in brackets, and may hold anything. */
    const char *rest = strrchr(text, ')');
    for (int i = 3; i <= STACK && rest && (rest = strchr(rest, ' ')); i++)
        fields[i] = strtoul(++rest, NULL, 10);
    return (struct layout){pid, fields[THREADS], fields[SIZE], fields[CODE_END], fields[STACK]};
}

struct layout live_layout(int pid)
{
    struct layout live = layout_of(pid);
    if (live.size || live.threads <= 1)
        return live;
    glob_t threads = {0};
    glob(format("/proc/%d/task/*", pid), GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc && !live.size; i++)
        live = layout_of((int)strtol(basename(threads.gl_pathv[i]), NULL, 10));
    globfree(&threads);
    return live;
}
