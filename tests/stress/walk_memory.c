/* The walk's steps about memory. A walker asks only about memory that it has, because what it has
 * given back may by then be another thread's. Those addresses come back as other kinds. */
#include "walk.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum kind { NONE, HEAP, MAPPED, DEVICE, MANAGED, PINNED, POOL, VIRTUAL, KINDS };
enum { SIZE = 96 << 10 }; /* from the heap, and two of them are enough to make it shrink */

static int ask_one(const char *pointer)
{
    uint64_t *outputs = out();
    int attributes[4], count = DRAW(4) ? 1 + DRAW(4) : 0;
    void *each[4];
    for (int i = 0; i < 4; i++) {
        attributes[i] = DRAW(4) ? ANY(1, 2, 4, 8, 17) : DRAW(25);
        each[i] = outputs ? outputs + i : NULL;
    }
    int status = count     ? cuPointerGetAttributes(count, attributes, each, pointer)
                 : DRAW(2) ? cuPointerGetAttribute(outputs, attributes[0], pointer)
                           : cuMemRetainAllocationHandle(outputs, pointer);
    for (int i = 0; outputs && i < 4; i++) /* addresses differ from run to run */
        if (outputs[i] == (uintptr_t)pointer || outputs[i] == ((uintptr_t)pointer & -4096UL))
            outputs[i] = 1;
    return status;
}

static void ask_about(const char *pointer)
{
    for (int i = 0; i < 4; i++)
        OBSERVE(ask_one(pointer));
}

static struct memory *any_memory(void)
{
    return &self->memories[DRAW(sizeof self->memories / sizeof *self->memories)];
}

static void ask_about_stack(void)
{
    char frame[1 + DRAW(60000)];
    frame[0] = 0;
    ask_about(frame);
}

void ask_about_memory(void)
{
    const char *start = any_memory()->start;
    if (DRAW(4))
        ask_about(start ? start + ANY(0, 50, 5000, SIZE - 1) : NULL);
    else
        ask_about_stack();
}

static int register_memory(void *memory)
{
    return DRAW(2) ? cuMemHostRegister_v2(memory, 100, 0) : cudaHostRegister(memory, 100, 0);
}

static int allocate(enum kind kind, void **memory, uintptr_t last_address)
{
    switch (kind) {
    case HEAP:
        return !(*memory = malloc(SIZE));
    case MAPPED:
        *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return 0;
    case DEVICE:
        return cuMemAlloc_v2(memory, SIZE);
    case MANAGED:
        return cuMemAllocManaged(memory, SIZE, 1);
    case PINNED:
        return cuMemAllocHost_v2(memory, SIZE);
    case POOL:
        return cuMemAllocAsync(memory, SIZE, NULL);
    default:
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): only the address is used again
        return cuMemAddressReserve(memory, SIZE, 0, (void *)last_address, 0)
                   ?: cuMemMap(*memory, SIZE, 0, 1, 0);
    }
}

static void release(const struct memory *memory)
{
    if (memory->is_registered)
        cuMemHostUnregister(memory->start);
    if (memory->kind == HEAP)
        free(memory->start);
    else if (memory->kind == MAPPED)
        munmap(memory->start, SIZE);
    else if (memory->kind == VIRTUAL && cuMemUnmap(memory->start, SIZE) == 0)
        cuMemAddressFree(memory->start, SIZE);
    else if (memory->kind != NONE)
        cuMemFree_v2(memory->start);
}

static void replace(struct memory *memory)
{
    enum kind kind = DRAW(2) ? ANY(HEAP, MAPPED) : DEVICE + DRAW(KINDS - DEVICE);
    void *start = NULL;
    uintptr_t last_address = (uintptr_t)memory->start;
    release(memory);
    bool is_made = allocate(kind, &start, last_address) == 0;
    *memory = is_made ? (struct memory){start, kind, false} : (struct memory){0};
}

static void register_stack(void)
{
    char frame[200] = "";
    ask_about(frame);
    OBSERVE(register_memory(frame));
    ask_about(frame);
    OBSERVE(cuMemHostUnregister(frame));
}

/* Afterwards the fiber's stack becomes device memory. Sanitizers cannot follow such a switch. */
static void ask_on_fiber(void)
{
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
    ucontext_t caller, fiber;
    void *stack;
    allocate(MAPPED, &stack, 0);
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    fiber.uc_link = &caller;
    makecontext(&fiber, ask_about_stack, 0);
    swapcontext(&caller, &fiber);
    munmap(stack, SIZE);
    OBSERVE(allocate(VIRTUAL, &stack, (uintptr_t)stack));
    ask_about((char *)stack + SIZE - 100);
    release(&(struct memory){stack, VIRTUAL, false});
#endif
}

void release_memory(struct walker *walker)
{
    for (size_t i = 0; i < sizeof walker->memories / sizeof *walker->memories; i++)
        release(&walker->memories[i]);
}

void change_memory(void)
{
    struct memory *memory = any_memory();
    int roll = DRAW(100);
    if (roll < 1) {
        register_stack();
    } else if (roll < 6 && (memory->kind == HEAP || memory->kind == MAPPED)) {
        memory->is_registered |= register_memory(memory->start) == 0;
        ask_about(memory->start);
    } else if (roll < 16) {
        ask_on_fiber();
    } else {
        replace(memory);
        ask_about(memory->start);
    }
}
