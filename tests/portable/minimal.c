/* Needs no library but the driver and libc, where old glibc keeps libdl and libpthread apart. */
#include "cuda_api.h"

#include <gnu/libc-version.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void ask(void)
{
    int clock = 0;
    char name[64] = "";
    int code = cuDeviceGetAttribute(&clock, FAKE_CLOCK, 0) ?: cuDeviceGetName(name, sizeof name, 0);
    printf("%d %d %s\n", code, clock, name);
}

int main(void)
{
    printf("glibc %s, %d\n", gnu_get_libc_version(), cuInit(0));
    for (int i = 0; i < 20; i++)
        ask();
    fflush(stdout);
    if (fork() == 0)
        ask();
    else
        wait(NULL);
}
