#include "memory.h"

#include <errno.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, BLOCK = 256 * 1024 }; /* pages cost nothing until they are touched */

static char *next;
static size_t left;

void *memory_take(size_t size)
{
    size = (size + CACHE_LINE - 1) & -(size_t)CACHE_LINE;
    if (size > left) {
        size_t length = size > BLOCK ? size : BLOCK;
        int saved_errno = errno;
        void *block =
            mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        errno = saved_errno;
        if (block == MAP_FAILED)
            return NULL;
        next = block;
        left = length;
    }
    next += size;
    left -= size;
    return next - size;
}

void memory_abandon(void)
{
    left = 0;
}
