/* Calls a query by its address and by what dlsym gives. With an argument, compares the two. */
#include "cuda_api.h"

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv __attribute__((unused)))
{
    __typeof__(&cuDeviceGetName) volatile ways[] = {cuDeviceGetName,
                                                    dlsym(RTLD_DEFAULT, "cuDeviceGetName")};
    if (argc > 1)
        return puts(ways[0] == ways[1] ? "equal" : "unequal") < 0;
    int code = cuInit(0);
    for (int i = 0; i < 20; i++) {
        char name[32] = "";
        code |= ways[i % 2](name, sizeof name, 1);
        puts(name);
    }
    return code;
}
