#include "parent.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_SIZE = 256, MOST_SHELLS = 4 };

/* Its NULs become spaces. */
static void read_about(int pid, const char *name, char text[TEXT_SIZE])
{
    snprintf(text, TEXT_SIZE, "/proc/%d/%s", pid, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, TEXT_SIZE - 1);
    if (file >= 0)
        close(file);
    for (ssize_t i = 0; i < length - 1; i++)
        if (!text[i])
            text[i] = ' ';
    text[length > 0 ? length : 0] = '\0';
}

static int parent_of(int pid)
{
    char status[TEXT_SIZE];
    read_about(pid, "status", status);
    const char *at = strstr(status, "\nPPid:\t");
    int parent = 0;
    for (at = at ? strchr(at, '\t') + 1 : ""; *at >= '0' && *at <= '9'; at++)
        parent = parent * 10 + *at - '0';
    return parent;
}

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
    read_about(pid, "cmdline", command);
    for (int i = 0; i < MOST_SHELLS && is_passing_shell(command); i++) {
        char above[TEXT_SIZE];
        read_about(pid = parent_of(pid), "cmdline", above);
        /* A shell that is named on another command's line, as on propcache's, is the script. */
        if (!*above || (!is_passing_shell(above) && strstr(above, "sh -c ")))
            break;
        memcpy(command, above, sizeof command);
    }
    return entries_intern(into, command);
}
