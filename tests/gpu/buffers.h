/* A buffer of each kind that CUDA tells apart, for the check and the benchmarks. */
#pragma once

#include <stddef.h>

enum { BUFFER_SIZE = 2 << 20 };

enum buffer_kind {
    HEAP,
    MAPPED, /* by mmap */
    DEVICE,
    MANAGED,
    PINNED,
    REGISTERED,
    POOL,
    VIRTUAL, /* by cuMemMap */
    VIRTUAL_ON_HOST,
    RESERVED, /* and not mapped; from here on they hold no data */
    FREED,
    BUFFER_KINDS
};

extern const char *const buffer_names[BUFFER_KINDS];

/* Needs a context. It has BUFFER_SIZE bytes, but HEAP_SIZE on the heap. */
enum { HEAP_SIZE = 64 << 10 };
void *make_buffer(enum buffer_kind kind);

/* Device memory by cuMemMap, at this address if the driver agrees. */
void *map_device_memory(void *wanted);
