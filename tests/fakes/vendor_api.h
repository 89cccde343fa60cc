/* The functions of the fake CNRT and NVML, in plain C types. OpenCL's come from Khronos' header. */
#pragma once

#include "fake.h"

/* 4 writes 72 bytes of this; 6 writes 256, or 584 for _V3, with the free memory. */
struct cnrt_info {
    char name[64];
    int cores, free_memory;
    char unnamed[512];
};

int cnrtInit(unsigned flags);
int cnrtDestroy(void);
int cnrtGetDeviceCount(unsigned *out);
int cnrtGetDeviceHandle(uint64_t *out, int device); /* each cnrtInit makes new handles */
int cnrtGetDeviceInfo(struct cnrt_info *out, int device);
int cnrtGetCurrentDevice(uint64_t *out);
int cnrtSetCurrentDevice(uint64_t handle);
int cnrtGetDeviceProperties(struct cnrt_info *out, int device);
int cnrtGetDeviceProperties_V3(struct cnrt_info *out, int device);
int cnrtDeviceGetAttribute(int *out, int key, int device);

struct nvml_device;

int nvmlInit(void);
int nvmlInit_v2(void);
int nvmlInitWithFlags(unsigned flags);
int nvmlShutdown(void);
const char *nvmlErrorString(int error);
int nvmlDeviceGetCount_v2(unsigned *out);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct nvml_device **out);
int nvmlDeviceGetIndex(struct nvml_device *device, unsigned *out);
int nvmlDeviceGetName(struct nvml_device *device, char *out, unsigned size);
int nvmlDeviceGetUUID(struct nvml_device *device, char *out, unsigned size);
int nvmlDeviceGetMemoryInfo(struct nvml_device *device, uint64_t *out);
int nvmlDeviceGetMemoryInfo_v2(struct nvml_device *device, uint64_t *out);
int nvmlDeviceGetUtilizationRates(struct nvml_device *device, unsigned *out);
int nvmlDeviceGetTemperature(struct nvml_device *device, int sensor, unsigned *out);
int nvmlDeviceGetPowerUsage(struct nvml_device *device, unsigned *out);
int nvmlDeviceGetClockInfo(struct nvml_device *device, int clock, unsigned *out);
int nvmlDeviceGetMaxClockInfo(struct nvml_device *device, int clock, unsigned *out);
