/* Makes a lookup while the loader is still relocating it. */
#include "cuda_api.h"

#include <dlfcn.h>
#include <stdio.h>

/* The loader fills variables in before the PLT, which cannot be used yet. */
static __typeof__(dlsym) *volatile look_up = dlsym;

static void ask_ten_times(void)
{
    int count = 0, code = cuInit(0);
    for (int i = 0; i < 10; i++)
        code |= cuDeviceGetAttribute(&count, 16, 0);
    printf("%d %d\n", code, count);
}

__attribute__((used)) static __typeof__(&ask_ten_times) choose(void)
{
    look_up(RTLD_DEFAULT, "puts");
    return ask_ten_times;
}

static void chosen(void) __attribute__((ifunc("choose")));

static void (*volatile asks)(void) = chosen;

void ask(void)
{
    asks();
}
