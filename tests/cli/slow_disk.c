/* The first read of a record, or NVML's start, waits until the file "screen" shows progress. */
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef PATIENCE_S
#define PATIENCE_S 20
#endif

static void await_progress(const char *word)
{
    static int tenths;
    for (char text[65536] = ""; tenths < 10 * PATIENCE_S && !strstr(text, word); tenths++) {
        usleep(100000);
        FILE *screen = fopen("screen", "r");
        if (screen) {
            text[fread(text, 1, sizeof text - 1, screen)] = '\0';
            fclose(screen);
        }
    }
    tenths = 10 * PATIENCE_S;
}

ssize_t pread(int file, void *bytes, size_t size, off_t offset)
{
    await_progress(" s)");
    return syscall(SYS_pread64, file, bytes, size, offset);
}

int nvmlInit_v2(void)
{
    await_progress("NVML (");
    return 1;
}
