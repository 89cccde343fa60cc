/* Linked into a copy of the library, this fails what can run out of memory.
 *
 * Places in the library's code are numbered from 1, in the order of their first call. The first
 * call from place SHORTAGE_PLACE fails, and then every SHORTAGE_EVERY-th. For one thread only. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static long failures;

static long setting(const char *name)
{
    return strtol(getenv(name) ?: "0", NULL, 10);
}

static bool runs_short(const void *caller)
{
    static const void *places[256];
    static long calls;
    int place = 1;
    while (places[place] && places[place] != caller)
        place++;
    places[place] = caller;
    bool fails = place == setting("SHORTAGE_PLACE") && calls++ % setting("SHORTAGE_EVERY") == 0;
    failures += fails;
    return fails;
}

/* The linker's --wrap gives these symbols their meaning. */
#define WRAP(result, name, parameters, arguments, failure)                                \
    result real_##name parameters __asm__("__real_" #name);                               \
    result wrap_##name parameters __asm__("__wrap_" #name);                               \
    result wrap_##name parameters                                                         \
    {                                                                                     \
        return runs_short(__builtin_return_address(0)) ? failure : real_##name arguments; \
    }

typedef void handler(void);

// clang-format off
WRAP(void *, memory_take, (size_t size), (size), NULL)
WRAP(void *, mmap, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset), (errno = ENOMEM, MAP_FAILED))
WRAP(int, __cxa_atexit, (void (*function)(void *), void *argument, void *owner),
     (function, argument, owner), (errno = ENOMEM, -1))
WRAP(int, __register_atfork, (handler *before, handler *parent, handler *child, void *owner),
     (before, parent, child, owner), (errno = ENOMEM, ENOMEM))
// clang-format on

__attribute__((destructor)) static void report(void)
{
    printf("%ld failures\n", failures);
}
