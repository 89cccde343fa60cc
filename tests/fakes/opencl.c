/* A fake OpenCL loader with two platforms: one has the even devices, and one the odd. */
#include "inside.h"

#include <CL/cl.h>
#include <string.h>

enum { PLATFORMS = 2, SUB_DEVICES = 256 };

struct device {
    atomic_uint references, units; /* of a sub-device */
    cl_device_id _Atomic parent;
};

static char platforms[PLATFORMS];
static struct device devices[FAKE_MAX_DEVICES + SUB_DEVICES];
static struct device *const sub_devices = devices + FAKE_MAX_DEVICES;

/* NULL for a handle that is not valid now. */
static struct device *device_of(cl_device_id handle)
{
    uintptr_t index = ((uintptr_t)handle - (uintptr_t)devices) / sizeof *devices;
    if (index >= FAKE_MAX_DEVICES + SUB_DEVICES)
        return NULL;
    return is_device((int)index) || devices[index].references ? &devices[index] : NULL;
}

static int root_of(const struct device *device)
{
    while (device->parent)
        device = (struct device *)device->parent;
    return (int)(device - devices);
}

cl_int clGetPlatformIDs(cl_uint size, cl_platform_id *out, cl_uint *count)
{
    TRY(ENTERED());
    for (cl_uint i = 0; out && i < size && i < PLATFORMS; i++)
        out[i] = (cl_platform_id)&platforms[i];
    if (count)
        *count = PLATFORMS;
    return 0;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint size, cl_device_id *out,
                      cl_uint *count)
{
    TRY(ENTERED()
            ?: type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT) ? 0
                                                                    : CL_DEVICE_NOT_FOUND);
    cl_uint found = 0;
    for (int i = platform == (cl_platform_id)&platforms[1]; is_device(i); i += PLATFORMS, found++)
        if (out && found < size)
            out[found] = (cl_device_id)&devices[i];
    if (count)
        *count = found;
    return found ? 0 : CL_DEVICE_NOT_FOUND;
}

/* Makes one sub-device of partition[1] units, at the lowest free address. */
cl_int clCreateSubDevices(cl_device_id parent, const cl_device_partition_property *partition,
                          cl_uint size, cl_device_id *out, cl_uint *count)
{
    TRY(ENTERED() ?: !device_of(parent) ? CL_INVALID_DEVICE : size && out ? 0 : CL_INVALID_VALUE);
    for (struct device *device = sub_devices; device < sub_devices + SUB_DEVICES; device++)
        if (atomic_compare_exchange_strong(&device->references, &(unsigned){0}, 1)) {
            device->parent = parent;
            device->units = partition[1];
            *out = (cl_device_id)device;
            if (count)
                *count = 1;
            return 0;
        }
    return CL_OUT_OF_RESOURCES;
}

cl_int clReleaseDevice(cl_device_id handle)
{
    struct device *device = device_of(handle);
    TRY(ENTERED() ?: device ? 0 : CL_INVALID_DEVICE);
    if (device->parent)
        device->references--;
    return 0;
}

/* Writes the value, and returns its size, or -1 for an unknown parameter. */
static long describe(const struct device *device, cl_device_info parameter, char *value)
{
#define VALUE(type, ...)                                                  \
    (memcpy(value, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})), \
     (long)sizeof((type[]){__VA_ARGS__}))
    int root = root_of(device);
    switch (parameter) {
    case CL_DEVICE_TYPE:
        return VALUE(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM:
        return VALUE(void *, &platforms[root % PLATFORMS]);
    case CL_DEVICE_PARENT_DEVICE:
        return VALUE(void *, device->parent);
    case CL_DEVICE_REFERENCE_COUNT:
        return VALUE(cl_uint, device->parent ? device->references : 1);
    case CL_DEVICE_PARTITION_TYPE:
        return 0;
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return VALUE(cl_uint, device->units ?: (cl_uint)fake_get(root, FAKE_MULTIPROCESSORS));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return VALUE(size_t, 1024, 1024, 64);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        fake_spend_in_turn(360L * US);
        return VALUE(cl_uint, fake_get(root, FAKE_CLOCK));
    case 0x4005: /* NVIDIA's kernel timeout */
        fake_spend(5L * US);
        return VALUE(cl_uint, fake_get(root, FAKE_TIMEOUT));
    case CL_DEVICE_AVAILABLE:
    case 0x4036: /* AMD's profiling timer offset */
    case 0x4039: /* AMD's free memory */
    case 0x4057:
    case 0x4fff: /* some other vendor's own */
        return VALUE(cl_uint, fake_get(root, FAKE_FREE_MEMORY));
    case CL_DEVICE_NAME:
        fake_spend(2L * US);
        fake_name(root, value, 64);
        return (long)strlen(value) + 1;
    case CL_DEVICE_VERSION:
        fake_spend(US);
        return stpcpy(value, "OpenCL 3.0 fake") - value + 1;
    case CL_DEVICE_EXTENSIONS: { /* 3000 bytes on one platform, 9000 on the other */
        long size = root % PLATFORMS ? 9000 : 3000;
        fake_spend(US);
        for (long i = 0; i < size; i++)
            value[i] = (char)(i == size - 1 ? 0 : 'a' + i % 26);
        return size;
    }
    default:
        return -1;
    }
}

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info parameter, size_t size, void *out,
                       size_t *length)
{
    const struct device *device = device_of(handle);
    TRY(ENTERED() ?: device ? 0 : CL_INVALID_DEVICE);
    char value[9000];
    long needed = describe(device, parameter, value);
    TRY(needed < 0 ? CL_INVALID_VALUE : 0);
    bool fits = !out || size >= (size_t)needed;
    /* Vendors differ in what they leave behind: one tells the length on failure, and pads. */
    bool generous = root_of(device) % PLATFORMS;
    if (length && (fits || generous))
        *length = needed;
    TRY(fits ? 0 : CL_INVALID_VALUE);
    if (out) {
        memset(out, 0, generous ? size : 0);
        memcpy(out, value, needed);
    }
    return 0;
}
