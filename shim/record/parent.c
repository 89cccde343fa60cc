#include "parent.h"

#include "proc.h"

#include <string.h>
#include <unistd.h>

enum { TEXT_SIZE = 256, MOST_SHELLS = 4 };

/* What system, popen and their like put in between. */
static bool is_passing_shell(const char *command)
{
    return strncmp(command, "sh -c ", strlen("sh -c ")) == 0 ||
           strncmp(command, "/bin/sh -c ", strlen("/bin/sh -c ")) == 0;
}

record_text parent_intern(struct record *into)
{
    char command[TEXT_SIZE];
    int pid = getppid();
    proc_command(pid, command, sizeof command);
    for (int i = 0; i < MOST_SHELLS && is_passing_shell(command); i++) {
        char above[TEXT_SIZE];
        pid = proc_parent(pid);
        proc_command(pid, above, sizeof above);
        /* A shell that is named on another command's line, as on propcache's, is the script. */
        if (!*above || (!is_passing_shell(above) && strstr(above, "sh -c ")))
            break;
        memcpy(command, above, sizeof command);
    }
    return entries_intern(into, command);
}
