/* Asks an OpenCL device for each parameter: its size alone, its value, and into a short buffer. */
#include "opencl_device.h"
#include "transcript.h"

static void ask(cl_device_id device, cl_device_info parameter)
{
    size_t size = 0;
    ASK(sizeof size, parameter, clGetDeviceInfo(device, parameter, 0, NULL, out));
    clGetDeviceInfo(device, parameter, 0, NULL, &size);
    /* These two are addresses, which differ from run to run. */
    size_t shown =
        parameter == CL_DEVICE_PLATFORM || parameter == CL_DEVICE_PARENT_DEVICE ? 0 : size;
    if (size == 0 || size > 4096)
        return;
    ASK(shown, parameter, clGetDeviceInfo(device, parameter, size, out, NULL));
    ASK(shown, parameter, clGetDeviceInfo(device, parameter, 4096, out, NULL));
    ASK(shown, parameter, clGetDeviceInfo(device, parameter, size - 1, out, NULL));
}

int main(void)
{
    cl_device_id device = first_opencl_device();
    for (cl_device_info parameter = CL_DEVICE_TYPE; parameter < 0x1080; parameter++)
        ask(device, parameter);
    for (cl_device_info parameter = 0x4000; parameter < 0x4010; parameter++) /* NVIDIA's own */
        ask(device, parameter);
}
