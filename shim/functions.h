/* The one table of intercepted functions. Exports, lookups, settings and reports follow from it.
 *
 * A row is X(name, kind, parameters, arguments), and the compiler checks it against the vendor's
 * header. A TIMED row may end in fields of `struct subject`, which say what the call is about.
 *
 *   CACHED   the vendor's file has hook_<name>, which may answer from the cache
 *   WATCHED  it has hook_<name> too, for a call that can end an answer
 *   LOOKUP   and for one that hands out other functions
 *   TIMED    forwarded, and timed when recording; there is no hook to write
 */
#pragma once

// clang-format off
#define CUDA_DRIVER_FUNCTIONS(X) \
    X(cuDeviceGetAttribute, CACHED, (int *out, CUdevice_attribute attribute, CUdevice device), (out, attribute, device)) \
    X(cuDeviceGetProperties, CACHED, (CUdevprop *out, CUdevice device), (out, device)) \
    X(cuDeviceGetName, CACHED, (char *out, int size, CUdevice device), (out, size, device)) \
    X(cuDeviceGetPCIBusId, CACHED, (char *out, int size, CUdevice device), (out, size, device)) \
    X(cuGetProcAddress, LOOKUP, (const char *name, void **out, int version, cuuint64_t flags), (name, out, version, flags)) \
    X(cuGetProcAddress_v2, LOOKUP, (const char *name, void **out, int version, cuuint64_t flags, CUdriverProcAddressQueryResult *found), (name, out, version, flags, found)) \
    X(cuInit, TIMED, (unsigned flags), (flags), .initialises = true) \
    X(cuMemGetInfo_v2, TIMED, (size_t *unused, size_t *total), (unused, total)) \
    X(cuFuncGetAttribute, TIMED, (int *out, CUfunction_attribute attribute, CUfunction kernel), (out, attribute, kernel)) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, TIMED, (int *out, CUfunction kernel, int block, size_t shared), (out, kernel, block, shared)) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, TIMED, (int *out, CUfunction kernel, int block, size_t shared, unsigned flags), (out, kernel, block, shared, flags)) \
    X(cuOccupancyMaxPotentialBlockSize, TIMED, (int *grid, int *block, CUfunction kernel, CUoccupancyB2DSize shared_of, size_t shared, int limit), (grid, block, kernel, shared_of, shared, limit))

#define CUDA_RUNTIME_FUNCTIONS(X) \
    X(cudaGetDeviceProperties, CACHED, (struct cudaDeviceProp *out, int device), (out, device)) \
    X(cudaGetDeviceProperties_v2, CACHED, (struct cudaDeviceProp *out, int device), (out, device)) \
    X(cudaGetDevice, CACHED, (int *out), (out)) \
    X(cudaSetDevice, WATCHED, (int device), (device)) \
    X(cudaSetValidDevices, WATCHED, (int *devices, int count), (devices, count)) \
    X(cudaGLSetGLDevice, WATCHED, (int device), (device)) \
    X(cudaVDPAUSetVDPAUDevice, WATCHED, (int device, uint32_t vdpau, void *get_address), (device, vdpau, get_address)) \
    X(cudaDeviceReset, WATCHED, (), ()) \
    X(cudaDeviceGetAttribute, TIMED, (int *out, enum cudaDeviceAttr attribute, int device), (out, attribute, device), .device = device, .detail = attribute, .describe = cuda_describe_attribute) \
    X(cudaFuncGetAttributes, TIMED, (struct cudaFuncAttributes *out, const void *kernel), (out, kernel)) \
    X(cudaOccupancyMaxActiveBlocksPerMultiprocessor, TIMED, (int *out, const void *kernel, int block, size_t shared), (out, kernel, block, shared)) \
    X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, TIMED, (int *out, const void *kernel, int block, size_t shared, unsigned flags), (out, kernel, block, shared, flags))

#define OPENCL_FUNCTIONS(X) \
    X(clGetDeviceInfo, CACHED, (cl_device_id device, cl_device_info parameter, size_t size, void *out, size_t *length), (device, parameter, size, out, length))

#define CNRT_FUNCTIONS(X) \
    X(cnrtGetDeviceCount, CACHED, (unsigned *out), (out)) \
    X(cnrtGetDeviceHandle, CACHED, (uint64_t *out, int device), (out, device)) \
    X(cnrtGetDeviceInfo, CACHED, (void *out, int device), (out, device)) \
    X(cnrtInit, WATCHED, (unsigned flags), (flags)) \
    X(cnrtDestroy, WATCHED, (), ()) \
    X(cnrtGetCurrentDevice, TIMED, (uint64_t *out), (out)) \
    X(cnrtGetDeviceProperties, TIMED, (void *out, int device), (out, device), .device = device) \
    X(cnrtGetDeviceProperties_V3, TIMED, (void *out, int device), (out, device), .device = device) \
    X(cnrtDeviceGetAttribute, TIMED, (int *out, int attribute, int device), (out, attribute, device), .device = device, .detail = attribute, .describe = describe_by_number)

#define NVML_FUNCTIONS(X) \
    X(nvmlDeviceGetMaxClockInfo, CACHED, (nvmlDevice_t device, nvmlClockType_t clock, unsigned *out), (device, clock, out)) \
    X(nvmlShutdown, WATCHED, (), ()) \
    X(nvmlInit, TIMED, (), (), .initialises = true) \
    X(nvmlInit_v2, TIMED, (), (), .initialises = true) \
    X(nvmlInitWithFlags, TIMED, (unsigned flags), (flags), .initialises = true) \
    X(nvmlDeviceGetCount_v2, TIMED, (unsigned *out), (out)) \
    X(nvmlDeviceGetHandleByIndex_v2, TIMED, (unsigned device, nvmlDevice_t *out), (device, out), .device = device) \
    X(nvmlDeviceGetName, TIMED, (nvmlDevice_t device, char *out, unsigned size), (device, out, size), ABOUT_NVML(device)) \
    X(nvmlDeviceGetUUID, TIMED, (nvmlDevice_t device, char *out, unsigned size), (device, out, size), ABOUT_NVML(device)) \
    X(nvmlDeviceGetMemoryInfo, TIMED, (nvmlDevice_t device, nvmlMemory_t *out), (device, out), ABOUT_NVML(device)) \
    X(nvmlDeviceGetMemoryInfo_v2, TIMED, (nvmlDevice_t device, nvmlMemory_v2_t *out), (device, out), ABOUT_NVML(device)) \
    X(nvmlDeviceGetUtilizationRates, TIMED, (nvmlDevice_t device, nvmlUtilization_t *out), (device, out), ABOUT_NVML(device)) \
    X(nvmlDeviceGetTemperature, TIMED, (nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned *out), (device, sensor, out), ABOUT_NVML(device)) \
    X(nvmlDeviceGetPowerUsage, TIMED, (nvmlDevice_t device, unsigned *out), (device, out), ABOUT_NVML(device)) \
    X(nvmlDeviceGetClockInfo, TIMED, (nvmlDevice_t device, nvmlClockType_t clock, unsigned *out), (device, clock, out), ABOUT_NVML(device))

#define FUNCTIONS(X) \
    CUDA_DRIVER_FUNCTIONS(X) CUDA_RUNTIME_FUNCTIONS(X) OPENCL_FUNCTIONS(X) CNRT_FUNCTIONS(X) NVML_FUNCTIONS(X)

/* The symbol versions that a vendor's libraries carry, as V(tag, version, row...). A reference to
 * any other version binds past this library. */
#define NO_VERSIONS(V, ...)
#define CUDA_RUNTIME_VERSIONS(V, ...) \
    V(v11, "libcudart.so.11.0", __VA_ARGS__) V(v12, "libcudart.so.12", __VA_ARGS__) V(v13, "libcudart.so.13", __VA_ARGS__)
#define OPENCL_VERSIONS(V, ...) V(v1, "OPENCL_1.0", __VA_ARGS__)

#define VERSIONS(V) CUDA_RUNTIME_VERSIONS(V, ) OPENCL_VERSIONS(V, )
// clang-format on

#ifndef __ASSEMBLER__

#define FUNCTION_ID(name, ...) FN_##name,
enum function { FUNCTIONS(FUNCTION_ID) FUNCTION_COUNT };

enum function_kind { CACHED, WATCHED, LOOKUP, TIMED };

/* Arrays rather than pointers: relocations would cost every process at start-up. */
struct function_info {
    char name[56];
    enum function_kind kind;
};

const struct function_info *function_info(enum function function);

#endif
