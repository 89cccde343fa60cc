#include "by_hand.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICES = 16 };

struct record {
    _Alignas(64) struct cudaDeviceProp properties;
    atomic_bool filled;
    int device;
    struct record *next;
};

size_t properties_size;

/* Threads that race for the first answer write the same bytes. */
static inline cudaError_t copy(struct cudaDeviceProp *out, struct record *record, int device)
{
    if (!record->filled) {
        cudaError_t status = cudaGetDeviceProperties(&record->properties, device);
        if (status != cudaSuccess)
            return status;
        record->filled = true;
    }
    memcpy(out, &record->properties, properties_size);
    return cudaSuccess;
}

cudaError_t mutex_and_records(struct cudaDeviceProp *out)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct record records[DEVICES];
    int device;
    cudaError_t status = cudaGetDevice(&device);
    if (status != cudaSuccess)
        return status;
    if (device >= DEVICES)
        return cudaErrorInvalidDevice;
    pthread_mutex_lock(&lock);
    status = copy(out, &records[device], device);
    pthread_mutex_unlock(&lock);
    return status;
}

cudaError_t one_struct(struct cudaDeviceProp *out)
{
    static struct record record;
    return copy(out, &record, 0);
}

cudaError_t fixed_array(struct cudaDeviceProp *out)
{
    static struct record records[DEVICES];
    int device;
    cudaError_t status = cudaGetDevice(&device);
    if (status != cudaSuccess)
        return status;
    return device < DEVICES ? copy(out, &records[device], device)
                            : cudaGetDeviceProperties(out, device);
}

/* Readers take no lock, as in Java's ConcurrentHashMap. */
static struct record *find_or_add(int device)
{
    static struct record *_Atomic buckets[DEVICES];
    struct record *_Atomic *bucket = &buckets[device % DEVICES];
    struct record *record = *bucket;
    while (record && record->device != device)
        record = record->next;
    if (!record && (record = aligned_alloc(_Alignof(struct record), sizeof *record))) {
        *record = (struct record){.device = device, .next = *bucket};
        while (!atomic_compare_exchange_weak(bucket, &record->next, record))
            ;
    }
    return record;
}

cudaError_t map_and_thread_device(struct cudaDeviceProp *out)
{
    static _Thread_local int device = -1;
    cudaError_t status = device < 0 ? cudaGetDevice(&device) : cudaSuccess;
    if (status != cudaSuccess)
        return status;
    struct record *record = find_or_add(device);
    return record ? copy(out, record, device) : cudaErrorMemoryAllocation;
}
