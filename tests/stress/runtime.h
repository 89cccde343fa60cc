/* A CUDA runtime as the walk holds it, whether it is linked, linked by a module, or looked up. */
#pragma once

#include "cuda_api.h"

// clang-format off
#define RUNTIME_FUNCTIONS(X) \
    X(cudaGetDeviceProperties, (struct fake_properties *out, int device), (out, device)) \
    X(cudaDeviceGetAttribute, (int *out, int attribute, int device), (out, attribute, device)) \
    X(cudaGetDevice, (int *out), (out)) \
    X(cudaSetDevice, (int device), (device)) \
    X(cudaSetValidDevices, (int *devices, int count), (devices, count)) \
    X(cudaDeviceReset, (void), ()) \
    X(cudaFree, (void *memory), (memory)) \
    X(cudaGetLastError, (void), ())
// clang-format on

struct runtime {
#define MEMBER(name, ...) __typeof__(name) *name;
    RUNTIME_FUNCTIONS(MEMBER)
};

/* The one that this program or module links. */
extern const struct runtime linked_runtime;
