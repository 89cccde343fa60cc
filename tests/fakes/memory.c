/* The fake driver's memory, and its answers about pointers. Freed device and pool memory stays
 * mapped, and comes back with no system call. Any other buffer has a mapping of its own, so an
 * address that was just freed, by the driver or by the program, is the next to be given out. */
#include "driver.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum kind { FREE, SPARE, CLAIMED, DEVICE, MANAGED, PINNED, REGISTERED, POOL, MAPPED };
enum { BLOCKS = 4096, LAST_ATTRIBUTE = 22, PAGE = 4096 };
enum { CONTEXT = 1, MEMORY_TYPE, DEVICE_POINTER, HOST_POINTER, TOKENS, IS_MANAGED = 8, ORDINAL };
enum { RANGE_START = 11, RANGE_SIZE, ACCESS_FLAGS = 16, POOL_HANDLE };

static struct block {
    atomic_int kind;
    atomic_uintptr_t start, end;
} blocks[BLOCKS];
static atomic_int blocks_used;
static void (*_Atomic log_callback)(void);

/* Another thread may reuse a block while it is read, so its start is read twice. */
static struct block *block_at(const void *pointer)
{
    for (struct block *block = blocks; block < blocks + blocks_used; block++) {
        uintptr_t start = block->start, address = (uintptr_t)pointer;
        if (start <= address && block->kind > CLAIMED && address < block->end &&
            block->start == start)
            return block;
    }
    return NULL;
}

static int add(enum kind kind, void *memory, size_t size)
{
    for (int i = 0; i < BLOCKS; i++) {
        int unused = FREE, used = blocks_used;
        if (!atomic_compare_exchange_strong(&blocks[i].kind, &unused, CLAIMED))
            continue;
        while (used <= i && !atomic_compare_exchange_weak(&blocks_used, &used, i + 1))
            ;
        blocks[i].start = (uintptr_t)memory;
        blocks[i].end = (uintptr_t)memory + size;
        blocks[i].kind = kind;
        return 0;
    }
    return INVALID_VALUE;
}

static int reserve(void **out, size_t size, void *wanted, bool is_for_device)
{
    *out = map_memory(wanted, size, is_for_device);
    return *out == MAP_FAILED ? INVALID_VALUE : 0;
}

static bool reuse(enum kind kind, void **out, size_t size)
{
    for (struct block *block = blocks; block < blocks + blocks_used; block++) {
        int spare = SPARE;
        if (block->kind == SPARE && block->end - block->start == size &&
            atomic_compare_exchange_strong(&block->kind, &spare, kind))
            return (*out = (void *)block->start);
    }
    return false;
}

static int allocate(enum kind kind, void **out, size_t size)
{
    TRY(fake_current_context() ? 0 : INVALID_CONTEXT);
    if ((kind == DEVICE || kind == POOL) && reuse(kind, out, size))
        return 0;
    TRY(reserve(out, size, NULL, kind != PINNED));
    if (kind != PINNED)
        tell_kernel();
    return add(kind, *out, size);
}

int cuMemAlloc_v2(void **out, size_t size)
{
    ENTER(out);
    return allocate(DEVICE, out, size);
}

int cuMemAllocManaged(void **out, size_t size, unsigned flags)
{
    ENTER(out && flags);
    return allocate(MANAGED, out, size);
}

int cuMemAllocHost_v2(void **out, size_t size)
{
    ENTER(out);
    return allocate(PINNED, out, size);
}

int cuMemAllocAsync(void **out, size_t size, void *stream)
{
    ENTER(out && !stream);
    return allocate(POOL, out, size);
}

int cuMemFree_v2(void *memory)
{
    struct block *block = block_at(memory);
    ENTER(block && block->kind != REGISTERED && block->kind != MAPPED);
    size_t size = block->end - block->start;
    bool stays = block->kind == DEVICE || block->kind == POOL;
    block->kind = stays ? SPARE : FREE;
    return stays ? 0 : munmap(memory, size);
}

int cuMemFreeHost(void *memory)
{
    return cuMemFree_v2(memory);
}

int cuMemFreeAsync(void *memory, void *stream)
{
    return stream ? INVALID_VALUE : cuMemFree_v2(memory);
}

int cuMemAddressReserve(void **out, size_t size, size_t alignment, void *wanted, uint64_t flags)
{
    ENTER(out && !alignment && !flags);
    before_reserving();
    return reserve(out, size, wanted, true);
}

int cuMemAddressFree(void *memory, size_t size)
{
    ENTER(!block_at(memory));
    return munmap(memory, size);
}

int cuMemCreate(uint64_t *handle, size_t size, const void *properties, uint64_t flags)
{
    ENTER(handle && properties && !flags);
    *handle = size;
    return 0;
}

int cuMemMap(void *memory, size_t size, size_t offset, uint64_t handle, uint64_t flags)
{
    ENTER(handle && !offset && !flags);
    tell_kernel();
    return add(MAPPED, memory, size);
}

int cuMemUnmap(void *memory, size_t size)
{
    struct block *block = block_at(memory);
    ENTER(block && block->kind == MAPPED && size);
    block->kind = FREE;
    return 0;
}

int cuMemRelease(uint64_t handle)
{
    ENTER(handle);
    return 0;
}

int cuMemHostRegister_v2(void *memory, size_t size, unsigned flags)
{
    ENTER(memory && size && flags < 16);
    TRY(!fake_current_context() ? INVALID_CONTEXT : block_at(memory) ? ALREADY_REGISTERED : 0);
    tell_kernel();
    sched_yield(); /* another thread may ask before the tables say so */
    return add(REGISTERED, memory, size);
}

int cuMemHostUnregister(void *memory)
{
    ENTER(memory);
    struct block *block = block_at(memory);
    TRY(block && block->kind == REGISTERED ? 0 : NOT_REGISTERED);
    block->kind = FREE;
    return 0;
}

int cuLogsRegisterCallback(void (*callback)(void), void *data, void **handle)
{
    TRY(ENTERED() ?: callback && !data && !handle ? 0 : INVALID_VALUE);
    log_callback = callback;
    return 0;
}

static enum fake_unknown_pointers quirk(void)
{
    return fake_get(0, FAKE_UNKNOWN_POINTERS);
}

static int fail_slowly(long ns, void *out)
{
    fake_spend(ns);
    if (out && quirk() == FAKE_FAILS_WRITING)
        memset(out, 0, sizeof(int));
    if (log_callback)
        atomic_load (&log_callback)();
    if (getenv("CUDA_LOG_FILE"))
        puts("the driver logs an invalid value");
    return INVALID_VALUE;
}

static uint64_t value_of(int attribute, enum kind kind, uintptr_t pointer)
{
    bool is_host = kind == PINNED || kind == REGISTERED;
    bool is_reachable = fake_get(0, FAKE_PAGEABLE_ACCESS) && fake_current_context();
    switch (attribute) {
    case CONTEXT:
        return kind != FREE && kind != POOL && kind != MAPPED ? 0xC0FFEE : 0;
    case MEMORY_TYPE:
        return kind == FREE ? 0 : is_host ? 1 : 2;
    case DEVICE_POINTER:
        return kind != FREE || quirk() == FAKE_AS_ON_GRACE || is_reachable ? pointer : 0;
    case ACCESS_FLAGS:
        return kind != FREE || is_reachable ? 3 : 0;
    case HOST_POINTER:
        return kind == FREE || is_host || kind == MANAGED ? pointer : 0;
    case IS_MANAGED:
        return kind == MANAGED;
    case ORDINAL:
        return kind == FREE ? -2 : 0;
    case RANGE_START:
        return pointer & -(uintptr_t)PAGE;
    case POOL_HANDLE:
        return kind == POOL;
    default:
        return kind;
    }
}

static void write_attribute(void *out, int attribute, const struct block *block,
                            const void *pointer)
{
    enum { WIDE = 1 << 1 | 1 << 3 | 1 << 4 | 1 << 7 | 3 << 11 | 1 << 14 | 15 << 17 };
    if (!block &&
        (attribute == RANGE_SIZE || (attribute == RANGE_START && quirk() != FAKE_BY_PAGE)))
        return;
    uint64_t value = value_of(attribute, block ? block->kind : FREE, (uintptr_t)pointer);
    memcpy(out, &value, WIDE >> attribute & 1 ? sizeof value : sizeof(int));
}

static bool is_attribute(int attribute)
{
    return attribute > 0 && attribute <= LAST_ATTRIBUTE && attribute != TOKENS;
}

int cuPointerGetAttribute(void *out, int attribute, const void *pointer)
{
    ENTER(true);
    const struct block *block = block_at(pointer);
    if (!block || !out || !is_attribute(attribute))
        return fail_slowly(570, out);
    write_attribute(out, attribute, block, pointer);
    return attribute == HOST_POINTER && !value_of(attribute, block->kind, 1) ? INVALID_VALUE : 0;
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **outs, const void *pointer)
{
    ENTER(count && attributes && outs);
    const struct block *block = block_at(pointer);
    fake_spend(block ? 0 : 50);
    for (unsigned i = 0; i < count; i++) {
        TRY(outs[i] && is_attribute(attributes[i]) ? 0 : INVALID_VALUE);
        write_attribute(outs[i], attributes[i], block, pointer);
    }
    return 0;
}

int cuMemRetainAllocationHandle(uint64_t *out, const void *pointer)
{
    ENTER(true);
    const struct block *block = block_at(pointer);
    if (!block || !out || block->kind != MAPPED)
        return fail_slowly(980, out);
    *out = block->end - block->start;
    return 0;
}
