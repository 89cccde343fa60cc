/* An allocator that starts before every constructor, looks up the real one with dlsym, and cannot
 * allocate meanwhile. It counts its calls. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static __typeof__(&malloc) real_malloc;
static __typeof__(&calloc) real_calloc;
static long calls;

static void enter(void)
{
    static bool starting;
    calls++;
    if (starting)
        __builtin_trap(); /* where a real one would wait for its own lock */
    if (real_calloc)
        return;
    starting = true;
    real_malloc = dlsym(RTLD_NEXT, "malloc");
    real_calloc = dlsym(RTLD_DEFAULT, "__libc_calloc");
    starting = false;
}

void *malloc(size_t size)
{
    enter();
    return real_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    enter();
    return real_calloc(count, size);
}

__attribute__((constructor)) static void on_load(void)
{
    enter();
}

__attribute__((destructor)) static void on_unload(void)
{
    if (getenv("COUNT_ALLOCATIONS"))
        printf("allocations -> %ld \n", calls);
}
