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
int nvmlSystemGetNVMLVersion(char *out, unsigned size);
int nvmlEventSetCreate(long *out);
int nvmlEventSetFree(long set);
int nvmlDeviceGetBoardId(struct nvml_device *device, unsigned *out);
int nvmlDeviceOnSameBoard(struct nvml_device *device, struct nvml_device *other, int *out);
int nvmlDeviceGetSamples(struct nvml_device *device, int type, uint64_t since, int *kind,
                         unsigned *count, uint64_t *samples);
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

/* The slow getters, by their parameters. Each gives the value FAKE_CLOCK, plus its keys. */
// clang-format off
#define NVML_ONE_OUTPUT(X) \
    X(DefaultEccMode) X(DisplayMode) X(GpcClkVfOffset) X(InforomConfigurationChecksum) \
    X(MaxMigDeviceCount) X(MemClkVfOffset) X(MemoryBusWidth) X(NumGpuCores) X(PowerManagementLimit) \
    X(TotalEnergyConsumption) X(BAR1MemoryInfo)
#define NVML_TWO_OUTPUTS(X) X(EccMode) X(GpcClkMinMaxVfOffset) X(MemClkMinMaxVfOffset) X(MigMode)
#define NVML_ONE_KEY(X) \
    X(ApplicationsClock) X(DefaultApplicationsClock) X(MaxCustomerBoostClock) X(TemperatureThreshold) \
    X(PcieThroughput)
// clang-format on

#define DECLARE_ONE_OUTPUT(name) int nvmlDeviceGet##name(struct nvml_device *device, int *out);
#define DECLARE_TWO_OUTPUTS(name) \
    int nvmlDeviceGet##name(struct nvml_device *device, int *first, int *second);
#define DECLARE_ONE_KEY(name) \
    int nvmlDeviceGet##name(struct nvml_device *device, int key, int *out);
NVML_ONE_OUTPUT(DECLARE_ONE_OUTPUT)
NVML_TWO_OUTPUTS(DECLARE_TWO_OUTPUTS)
NVML_ONE_KEY(DECLARE_ONE_KEY)
int nvmlDeviceGetMinMaxClockOfPState(struct nvml_device *device, int clock, int state, int *least,
                                     int *most);

/* These start with their size and, in the top byte, their version: 1, or in the fake also 2. */
struct nvml_pdi {
    unsigned version;
    uint64_t value;
};
struct nvml_clock_offsets {
    unsigned version;
    int clock, state, offset, least, most;
};
struct nvml_performance_modes {
    unsigned version;
    char text[2048];
};
int nvmlDeviceGetPdi(struct nvml_device *device, struct nvml_pdi *out);
int nvmlDeviceGetClockOffsets(struct nvml_device *device, struct nvml_clock_offsets *out);
int nvmlDeviceGetPerformanceModes(struct nvml_device *device, struct nvml_performance_modes *out);

/* Each sets the value FAKE_CLOCK. */
int nvmlDeviceSetPowerManagementLimit(struct nvml_device *device, int value);
int nvmlDeviceSetPersistenceMode(struct nvml_device *device, int value);
