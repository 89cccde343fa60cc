#include "limit.h"

#include <limits.h>
#include <string.h>
#include <time.h>

static volatile int number;
static volatile time_t expiry = LONG_MAX;
static _Alignas(64) char kept[2048];
static size_t kept_size;

static inline int expired(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec > expiry;
}

void limit_keep_struct(const void *bytes, size_t size)
{
    memcpy(kept, bytes, size);
    kept_size = size;
}

int limit_fixed(int *out, int attribute, int device)
{
    (void)attribute, (void)device;
    *out = number;
    return 0;
}

int limit_live(int *out, int attribute, int device)
{
    (void)attribute, (void)device;
    if (expired())
        return 1;
    *out = number;
    return 0;
}

int limit_struct(void *out, int device)
{
    (void)device;
    if (expired())
        return 1;
    memcpy(out, kept, kept_size);
    return 0;
}
