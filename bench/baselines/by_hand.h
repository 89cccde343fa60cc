/* The caches that frameworks write by hand, each from a description of it, not from its code.
 * Each gives the current device's properties. None ever refreshes the clocks or the compute mode,
 * and none helps another library in the same process. */
#pragma once

#include <cuda_runtime_api.h>

/* All copy this many bytes, the number that the runtime writes, so none copies more than another.
 */
extern size_t properties_size;

/* MegEngine: a global mutex and a record for each device. Threads queue for the mutex. */
cudaError_t mutex_and_records(struct cudaDeviceProp *out);

/* MindSpore: one struct, fetched once. Wrong after a switch to another device. */
cudaError_t one_struct(struct cudaDeviceProp *out);

/* Thrust: a fixed array by device, after a real cudaGetDevice. Later devices are not cached. */
cudaError_t fixed_array(struct cudaDeviceProp *out);

/* ND4J: a concurrent map and a per-thread device. Wrong once other code switches the device. */
cudaError_t map_and_thread_device(struct cudaDeviceProp *out);
