/* pointer_walk SEED THREADS STEPS: allocates, maps, registers and frees memory of every kind, and
 * holds each answer about it against the driver's own function. Exits with 1 if one differs.
 *
 * A thread compares only the answers about memory that it has, and those about freed addresses
 * while no thread changes any. But all ask about everything, so that the library remembers what it
 * can. One more thread does nothing else. */
#include "device.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum kind { NONE, HEAP, MAPPED, PINNED, DEVICE, MANAGED, POOL, VIRTUAL, KINDS };
enum { BLOCKS = 6, HISTORY = 256, LARGE = 2 << 20, MOST_THREADS = 16 };

struct block {
    char *start;
    size_t size;
    enum kind kind;
    bool is_registered;
};

struct way {
    __typeof__(&cuPointerGetAttribute) singular;
    __typeof__(&cuPointerGetAttributes) plural;
    __typeof__(&cuMemRetainAllocationHandle) retain;
    __typeof__(&cuMemHostRegister) register_memory;
};

static struct way seen, own;
static char *_Atomic history[HISTORY], *_Atomic changing;
static atomic_ulong noted, changes_begun, changes_ended, compared, wrong;
static atomic_bool is_over;
static long steps, threads;
static _Thread_local unsigned random_state;

static unsigned draw(unsigned count)
{
    return rand_r(&random_state) % count;
}

/* dladdr names the real function of a thunk, and so the library does not learn of this way. */
static void *real_function(void *function)
{
    Dl_info found;
    MUST(!dladdr(function, &found));
    return found.dli_saddr;
}

struct answer {
    uint64_t outputs[5];
    int statuses[4];
};

/* Retaining memory while another thread unmaps it corrupts the real driver's heap. */
static struct answer ask(const struct way *way, char *pointer, bool is_mine)
{
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_CONTEXT,
                                        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    struct answer answer = {0};
    uint64_t *out = answer.outputs;
    answer.statuses[0] =
        way->plural(3, attributes, (void *[]){out, out + 1, out + 2}, (CUdeviceptr)pointer);
    answer.statuses[1] =
        way->singular(out + 3, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)pointer);
    answer.statuses[2] = is_mine ? way->retain((void *)(out + 4), pointer) : 1;
    if (answer.statuses[2] == 0)
        MUST(DRIVER(cuMemRelease)(out[4]));
    return answer;
}

static void compare(char *pointer, bool is_mine)
{
    unsigned long ended = changes_ended;
    struct answer given = ask(&seen, pointer, is_mine), right = ask(&own, pointer, is_mine);
    if (!is_mine && changes_begun != ended)
        return;
    compared++;
    if (memcmp(&given, &right, sizeof given) != 0 && wrong++ < 5)
        fprintf(stderr, "%p has type %d, and was said to have %d\n", (void *)pointer,
                (int)right.outputs[1], (int)given.outputs[1]);
}

static void compare_block(const struct block *block)
{
    compare(block->start, true);
    compare(block->start + block->size / 2, true);
    for (int i = 0; i < HISTORY; i++) {
        char *earlier = history[i];
        if (earlier > block->start && earlier < block->start + block->size)
            compare(earlier, true);
    }
}

static void *allocate(enum kind kind, size_t size, void *wanted)
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr address = 0;
    switch (kind) {
    case HEAP:
        return malloc(size);
    case MAPPED:
        return mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    case PINNED:
        MUST(DRIVER(cuMemAllocHost)(&wanted, size));
        return wanted;
    case DEVICE:
        MUST(DRIVER(cuMemAlloc)(&address, size));
        break;
    case MANAGED:
        MUST(DRIVER(cuMemAllocManaged)(&address, size, CU_MEM_ATTACH_GLOBAL));
        break;
    case POOL:
        MUST(DRIVER(cuMemAllocAsync)(&address, size, NULL) ?: wait_for_device());
        break;
    default:
        MUST(DRIVER(cuMemAddressReserve)(&address, size, 0, (uintptr_t)wanted & -LARGE, 0));
        compare((char *)address, true);
        MUST(DRIVER(cuMemCreate)(&handle, size, &properties, 0));
        MUST(DRIVER(cuMemMap)(address, size, 0, handle, 0) ?: DRIVER(cuMemRelease)(handle));
    }
    return (void *)address;
}

static void release(const struct block *block)
{
    CUdeviceptr address = (CUdeviceptr)block->start;
    if (block->is_registered)
        MUST(DRIVER(cuMemHostUnregister)(block->start));
    if (block->kind == HEAP)
        free(block->start);
    else if (block->kind == MAPPED)
        munmap(block->start, block->size);
    else if (block->kind == PINNED)
        MUST(DRIVER(cuMemFreeHost)(block->start));
    else if (block->kind == POOL)
        MUST(DRIVER(cuMemFreeAsync)(address, NULL) ?: wait_for_device());
    else if (block->kind == VIRTUAL)
        MUST(DRIVER(cuMemUnmap)(address, LARGE) ?: DRIVER(cuMemAddressFree)(address, LARGE));
    else if (block->kind != NONE)
        MUST(DRIVER(cuMemFree)(address));
}

static void replace(struct block *block, bool only_on_host)
{
    char *old = block->start;
    changes_begun++;
    release(block);
    changes_ended++;
    compare(old, false); // NOLINT(clang-analyzer-unix.Malloc): only the address is used
    enum kind kind = 1 + draw(only_on_host ? PINNED : KINDS - 1);
    kind = block->kind > MAPPED && draw(2) ? block->kind : kind;
    size_t size = kind == VIRTUAL || !draw(4) ? LARGE : 64 << 10;
    changes_begun++;
    *block = (struct block){allocate(kind, size, old), size, kind, false};
    changes_ended++;
    history[noted++ % HISTORY] = block->start;
    history[noted++ % HISTORY] = block->start + size / 2;
}

/* Nothing can tell the library that a registration past it is under way. So no other thread may ask
 * meanwhile, which is what this lock is for. */
static pthread_rwlock_t asking = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void register_block(struct block *block, bool is_unseen)
{
    compare(block->start, true);
    changing = block->start;
    changes_begun++;
    block->is_registered = (is_unseen ? own : seen).register_memory(block->start, 4096, 0) == 0;
    changes_ended++;
}

static void step(struct block *block, bool only_on_host)
{
    bool registers =
        (block->kind == HEAP || block->kind == MAPPED) && !block->is_registered && !draw(3);
    bool is_unseen = registers && draw(2);
    is_unseen ? pthread_rwlock_wrlock(&asking) : pthread_rwlock_rdlock(&asking);
    if (registers)
        register_block(block, is_unseen);
    else
        replace(block, only_on_host);
    compare_block(block);
    for (int i = 0; i < 8; i++)
        compare(history[draw(HISTORY)], false);
    pthread_rwlock_unlock(&asking);
}

static void *walk(void *seed)
{
    struct block blocks[BLOCKS] = {0};
    random_state = (uintptr_t)seed;
    enter_context();
    for (long i = 0; i < steps; i++)
        step(&blocks[draw(BLOCKS)], i < steps / 10);
    return NULL;
}

static void *only_ask(void *unused)
{
    enter_context();
    while (!is_over) {
        pthread_rwlock_rdlock(&asking);
        compare(draw(2) ? changing : history[(noted - 1 - draw(16)) % HISTORY], false);
        pthread_rwlock_unlock(&asking);
    }
    return unused;
}

int main(int argc, char **argv)
{
    MUST(argc != 4);
    long seed = strtol(argv[1], NULL, 10);
    threads = strtol(argv[2], NULL, 10);
    steps = strtol(argv[3], NULL, 10);
    MUST(threads > MOST_THREADS || DRIVER(cuInit)(0));
    seen = (struct way){DRIVER(cuPointerGetAttribute), DRIVER(cuPointerGetAttributes),
                        DRIVER(cuMemRetainAllocationHandle), DRIVER(cuMemHostRegister)};
    own = (struct way){real_function(seen.singular), real_function(seen.plural),
                       real_function(seen.retain), real_function(seen.register_memory)};
    pthread_t asker, walkers[MOST_THREADS];
    MUST(pthread_create(&asker, NULL, only_ask, NULL));
    for (long i = 0; i < threads; i++)
        MUST(pthread_create(&walkers[i], NULL, walk, (void *)(seed * MOST_THREADS + i)));
    for (long i = 0; i < threads; i++)
        pthread_join(walkers[i], NULL);
    is_over = true;
    pthread_join(asker, NULL);
    printf("%lu wrong answers about %lu pointers\n", (unsigned long)wrong, (unsigned long)compared);
    return wrong || !compared;
}
