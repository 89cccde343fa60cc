/* The obvious preload: one mutex around a hash, for shared runtime 12. It never refreshes the
 * clocks, overwrites the struct's unwritten tail, and sees no call of a static runtime. */
#include <cuda_runtime_api.h>
#include <uthash.h>

#include <dlfcn.h>
#include <pthread.h>

struct entry {
    int device;
    struct cudaDeviceProp properties;
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;

static cudaError_t add(int device, struct entry **added)
{
    __typeof__(&cudaGetDeviceProperties) real = dlsym(RTLD_NEXT, "cudaGetDeviceProperties_v2");
    struct entry *entry = calloc(1, sizeof *entry);
    cudaError_t status = entry ? real(&entry->properties, device) : cudaErrorMemoryAllocation;
    if (status != cudaSuccess) {
        free(entry);
        return status;
    }
    entry->device = device;
    HASH_ADD_INT(entries, device, entry);
    *added = entry;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    struct entry *entry;
    pthread_mutex_lock(&lock);
    HASH_FIND_INT(entries, &device, entry);
    cudaError_t status = entry ? cudaSuccess : add(device, &entry);
    if (status == cudaSuccess)
        *prop = entry->properties;
    pthread_mutex_unlock(&lock);
    return status;
}
