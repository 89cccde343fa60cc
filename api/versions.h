/* The symbol versions that each API's libraries carry, as V(slot, version). A reference to any
 * other version binds past this library. Slot 0 is for references that have no version. */
#pragma once

/* As a version: the reference has none. It is also the name of this library's first version. */
#define UNVERSIONED "PROPCACHE"
#define VERSION_SLOTS 4

// clang-format off
#define CUDA_DRIVER_VERSIONS(V, ...)
#define CUDA_RUNTIME_VERSIONS(V, ...) V(1, "libcudart.so.11.0", __VA_ARGS__) V(2, "libcudart.so.12", __VA_ARGS__) V(3, "libcudart.so.13", __VA_ARGS__)
#define OPENCL_VERSIONS(V, ...) V(1, "OPENCL_1.0", __VA_ARGS__) V(2, "OPENCL_1.2", __VA_ARGS__) V(3, "OPENCL_2.1", __VA_ARGS__)
#define CNRT_VERSIONS(V, ...)
#define NVML_VERSIONS(V, ...)
// clang-format on

#define CUDA_DRIVER_LIBRARY "libcuda.so.1"
