/* Asks one vendor for a live value before and after it changes: vendors opencl|nvml|cnrt [STARTS]
 * NVML is first started and stopped STARTS times. */
#include "fake.h"

#include <CL/cl.h>
#include <nvml.h>
#include <stdlib.h>
#include <string.h>

int cnrtInit(unsigned flags);
int cnrtGetDeviceInfo(void *out, int device);

static int ask_opencl(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_uint clock;
    return clGetPlatformIDs(1, &platform, NULL) ||
           clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) ||
           clGetDeviceInfo(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof clock, &clock, NULL);
}

static int ask_nvml(void)
{
    nvmlDevice_t device;
    unsigned clock;
    return nvmlDeviceGetHandleByIndex(0, &device) ||
           nvmlDeviceGetMaxClockInfo(device, NVML_CLOCK_SM, &clock);
}

static int ask_cnrt(void)
{
    char info[72];
    return cnrtGetDeviceInfo(info, 0);
}

int main(int argc, char **argv)
{
    int (*ask)(void) = ask_opencl, failed = 0;
    if (strcmp(argv[1], "nvml") == 0) {
        for (long starts = argc > 2 ? strtol(argv[2], NULL, 10) : 0; starts > 0; starts--)
            failed |= nvmlInit() || nvmlShutdown();
        failed |= (int)nvmlInit();
        ask = ask_nvml;
    } else if (strcmp(argv[1], "cnrt") == 0) {
        failed |= cnrtInit(0);
        ask = ask_cnrt;
    }
    failed |= ask();
    fake_set(0, FAKE_CLOCK, 1234000);
    fake_set(0, FAKE_MULTIPROCESSORS, 77);
    return failed || ask() ? 2 : 0;
}
