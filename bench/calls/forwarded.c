/* Calls that the library only passes on, and lookups of the vendors' names. */
#include "harness.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static __typeof__(&cuDeviceGetCount) get_count;
static void *driver;

LOOP(linked, cuDeviceGetCount(out))
LOOP(looked_up, get_count(out))
LOOP(find_cached, !dlsym(driver, "cuDeviceGetAttribute"))
LOOP(find_other, !dlsym(driver, "cuLaunchKernel"))

static const struct work works[] = {
    WORK(linked), WORK(looked_up), WORK(find_cached), WORK(find_other), {0},
};

static int is_library_with(struct dl_phdr_info *info, size_t size, void *address)
{
    (void)size;
    for (int i = 0; strstr(info->dlpi_name, "libpropcache") && i < info->dlpi_phnum; i++)
        if ((uintptr_t)address - info->dlpi_addr - info->dlpi_phdr[i].p_vaddr <
            info->dlpi_phdr[i].p_memsz)
            return 1;
    return 0;
}

int main(int argc, char **argv)
{
    MUST(cuInit(0));
    get_count = DRIVER(cuDeviceGetCount);
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (argc == 2 && strcmp(argv[1], "count_thunks") == 0)
        return printf("%d\n", dl_iterate_phdr(is_library_with, cuDeviceGetCount) +
                                  dl_iterate_phdr(is_library_with, get_count)) < 0;
    return serve(works, argc, argv);
}
