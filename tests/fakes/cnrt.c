/* A fake of Cambricon's runtime, of major version CNRT. Its error numbers are its own. */
#include "inside.h"
#include "vendor_api.h"

#include <string.h>

enum { NOT_INITIALISED = 1, BAD_ARGUMENT, BAD_DEVICE };

static atomic_bool ready = CNRT_VERSION >= 6; /* which has no cnrtInit */

#define ENTER(out, device)                       \
    TRY(ENTERED()                                \
            ?: !ready          ? NOT_INITIALISED \
           : !(out)            ? BAD_ARGUMENT    \
           : is_device(device) ? 0               \
                               : BAD_DEVICE)

static int write_info(struct cnrt_info *out, int device, size_t written)
{
    struct cnrt_info info = {.cores = fake_get(device, FAKE_MULTIPROCESSORS)};
    fake_name(device, info.name, sizeof info.name);
    if (CNRT_VERSION >= 6)
        info.free_memory = fake_get(device, FAKE_FREE_MEMORY);
    memcpy(out, &info, written);
    return 0;
}

int cnrtGetDeviceCount(unsigned *out)
{
    ENTER(out, 0);
    *out = fake_devices();
    return 0;
}

#if CNRT_VERSION == 4
static _Atomic uint64_t first_handle;
static _Thread_local int current;

int cnrtInit(unsigned flags)
{
    TRY(ENTERED() ?: flags ? BAD_ARGUMENT : 0);
    if (!atomic_exchange(&ready, true))
        first_handle += 10000000000;
    return 0;
}

int cnrtDestroy(void)
{
    TRY(ENTERED());
    ready = false;
    return 0;
}

int cnrtGetDeviceHandle(uint64_t *out, int device)
{
    ENTER(out, device);
    *out = first_handle + device;
    return 0;
}

int cnrtGetDeviceInfo(struct cnrt_info *out, int device)
{
    ENTER(out, device);
    return write_info(out, device, 72);
}

int cnrtGetCurrentDevice(uint64_t *out)
{
    ENTER(out, current);
    *out = first_handle + current;
    return 0;
}

int cnrtSetCurrentDevice(uint64_t handle)
{
    int device = (int)(handle - first_handle);
    ENTER(handle, device);
    current = device;
    return 0;
}
#else
int cnrtGetDeviceProperties(struct cnrt_info *out, int device)
{
    ENTER(out, device);
    return write_info(out, device, 256);
}

int cnrtGetDeviceProperties_V3(struct cnrt_info *out, int device)
{
    ENTER(out, device);
    return write_info(out, device, 584);
}

int cnrtDeviceGetAttribute(int *out, int key, int device)
{
    ENTER(out && key > 0 && key < FAKE_KEYS, device);
    *out = fake_get(device, key);
    return 0;
}
#endif
