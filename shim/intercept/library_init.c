/* Hears of each library between its relocation and its constructors.
 *
 * The start files give every object an _init that calls __gmon_start__, if there is one. It is
 * meant for gprof, and only a program that was built with -pg defines it. */
#include "elf/patch.h"
#include "rebind.h"
#include "start.h"

#include <errno.h>

static atomic_bool was_called;

EXPORTED void export_gmon_start(void)
{
    was_called = true;
    rebind_new_objects(__builtin_return_address(0));
    start_library();
}
__asm__(".symver export_gmon_start, __gmon_start__@" UNVERSIONED);

static bool is_any(const struct object *object, void *unused)
{
    return true;
}

/* The program's own _init starts gprof without the loader's help. Later libraries would only call
 * that function again, to no effect. The loader passes over a symbol that has no value. */
static void hide_programs_definition(void)
{
    struct object program;
    const ElfW(Sym) *symbol = object_find(is_any, NULL, &program)
                                  ? symbol_named(&program, "__gmon_start__", UNVERSIONED)
                                  : NULL;
    if (symbol)
        object_patch(&program, (void *)&symbol->st_value, &(ElfW(Addr)){0}, sizeof(ElfW(Addr)));
}

/* This library's own _init has run by now, and has called whichever definition comes first.
 * musl's loader gives nobody this library's exports, and so there is nothing to find. */
__attribute__((constructor)) static void catch_up(void)
{
    if (likely(was_called))
        return;
    int saved_errno = errno;
    hide_programs_definition();
    rebind_new_objects(NULL);
    start_library();
    errno = saved_errno;
}
