/* Looks up a query before any constructor has run, libc's too, and later calls it. */
#include "cuda_api.h"

#include <dlfcn.h>
#include <stdio.h>

static __typeof__(&cuDeviceGetAttribute) get_attribute;

static void look_up(void)
{
    get_attribute = dlsym(RTLD_DEFAULT, "cuDeviceGetAttribute");
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = look_up;

int main(void)
{
    int clock = 0, code = cuInit(0);
    for (int i = 0; i < 10; i++)
        code |= get_attribute(&clock, FAKE_CLOCK, 0);
    printf("clock %d\n", clock);
    return code;
}
