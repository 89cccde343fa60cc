/* Stands in for an aarch64 program: runs GUESTS/<its own name> under qemu.
 *
 * It is linked statically and passes LD_PRELOAD on as an option, so that only the guest sees it. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char *guest, *preload;
    if (asprintf(&guest, "%s/%s", getenv("GUESTS"), program_invocation_short_name) < 0 ||
        asprintf(&preload, "LD_PRELOAD=%s", getenv("LD_PRELOAD") ?: "") < 0)
        err(125, "asprintf");
    unsetenv("LD_PRELOAD");
    char *command[argc + 4];
    memcpy(command, (char *[]){"qemu-aarch64", "-E", preload, guest}, 4 * sizeof *command);
    memcpy(command + 4, argv + 1, argc * sizeof *command);
    execvp(command[0], command);
    err(127, "%s", command[0]);
}
