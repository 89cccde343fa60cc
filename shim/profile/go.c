/* A goroutine's stack does not move while it is in C. */
#include "go.h"

#include "elf/symbols.h"
#include "python_memory.h"

#include <unwind.h>

#ifdef __x86_64__
enum { FRAME_POINTER = 6 }; /* the registers' numbers in DWARF */
#else
enum { FRAME_POINTER = 29 };
#endif

struct search {
    __typeof__(_Unwind_GetIP) *address_of;
    __typeof__(_Unwind_GetGR) *register_of;
    uintptr_t address, frame;
    int steps;
};

/* The unwinder's last frame has the registers that the C function was called with. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct search *search = argument;
    if (search->address_of(context) == search->address)
        search->frame = search->register_of(context, FRAME_POINTER);
    return --search->steps > 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* `backtrace` has loaded the unwinder, and never unloads it. */
static uintptr_t frame_pointer_at(const void *address, int steps)
{
    struct object unwinder;
    if (!object_named("libgcc_s.so.1", &unwinder))
        return 0;
    __typeof__(_Unwind_Backtrace) *walk = object_symbol(&unwinder, "_Unwind_Backtrace", "GCC_3.3");
    struct search search = {object_symbol(&unwinder, "_Unwind_GetIP", "GCC_3.0"),
                            object_symbol(&unwinder, "_Unwind_GetGR", "GCC_3.0"),
                            (uintptr_t)address, 0, steps};
    if (walk && search.address_of && search.register_of)
        walk(visit, &search);
    return search.frame;
}

/* The kernel does the reading, since the register may hold anything. */
NOINLINE int follow(const struct object *go, uintptr_t frame, void **addresses, int limit)
{
    struct python_memory memory;
    python_memory_open(&memory);
    int depth = 0;
    while (frame && depth < limit) {
        uintptr_t address = python_word(&memory, frame, sizeof(void *));
        uintptr_t caller = python_word(&memory, frame, 0);
        if (address < go->start || address >= go->end)
            break;
        addresses[depth++] = (void *)address;
        frame = caller > frame ? caller : 0;
    }
    python_memory_close(&memory);
    return depth;
}

int go_stack(void **addresses, int depth, int limit)
{
    enum { OWN_FRAMES = 4 };
    struct object object;
    if (depth == 0 || depth == limit || !object_at(addresses[depth - 1], &object) ||
        !object_symbol(&object, "_cgo_topofstack", UNVERSIONED))
        return 0;
    uintptr_t frame = frame_pointer_at(addresses[depth - 1], depth + OWN_FRAMES);
    return frame ? follow(&object, frame, addresses + depth, limit - depth) : 0;
}
