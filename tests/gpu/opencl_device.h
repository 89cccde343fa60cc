/* The OpenCL device that the check and the benchmarks ask about. They name NVIDIA's library in
 * OCL_ICD_FILENAMES, which puts its platform first. */
#pragma once

#include "device.h"

#include <CL/cl.h>

static inline cl_device_id first_opencl_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    return device;
}
