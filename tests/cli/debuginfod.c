/* Stands in for the client that libdw loads. Like the real one, it acts only if DEBUGINFOD_URLS is
 * set. */
#include <stdio.h>
#include <stdlib.h>

void *debuginfod_begin(void)
{
    return stderr; /* any handle */
}

int debuginfod_find_debuginfo(void)
{
    if (getenv("DEBUGINFOD_URLS"))
        fputs("asked a server\n", stderr);
    return -1;
}

int debuginfod_find_executable(void)
{
    return debuginfod_find_debuginfo();
}

void debuginfod_end(void)
{
}
