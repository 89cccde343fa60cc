/* The questions to the driver, by each way of reaching it. */
#include "device.h"
#include "survey.h"
#include "transcript.h"

typedef __typeof__(&cuDeviceGetAttribute) get_attribute;

static get_attribute through_old_lookup(void)
{
    CUresult (*look_up)(const char *, void **, int, cuuint64_t) = driver_symbol("cuGetProcAddress");
    void *function;
    MUST(look_up("cuDeviceGetAttribute", &function, 11030, 0));
    return function;
}

static get_attribute through_new_lookup(void)
{
    void *function;
    MUST(DRIVER(cuGetProcAddress)("cuDeviceGetAttribute", &function, 12000, 0, NULL));
    return function;
}

static void ask_about(int device)
{
    static const int sizes[] = {256, 13, 12, 5, 2}; /* the driver crashes on less */
    ASK(sizeof(int), device, cuDeviceGetAttribute(out, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, device));
    ASK(sizeof(CUdevprop), device, cuDeviceGetProperties(out, device));
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        ASK(256, sizes[i], cuDeviceGetName(out, sizes[i], device));
        ASK(256, sizes[i], cuDeviceGetPCIBusId(out, sizes[i], device));
    }
}

void survey(void)
{
    static get_attribute by_dlsym, by_old_lookup, by_new_lookup;
    if (!by_dlsym) {
        by_dlsym = DRIVER(cuDeviceGetAttribute);
        by_old_lookup = through_old_lookup();
        by_new_lookup = through_new_lookup();
    }
    for (int attribute = -1; attribute < ATTRIBUTES; attribute++) {
        ASK(sizeof(int), attribute, cuDeviceGetAttribute(out, attribute, 0));
        ASK(sizeof(int), attribute, by_dlsym(out, attribute, 0));
        ASK(sizeof(int), attribute, by_old_lookup(out, attribute, 0));
        ASK(sizeof(int), attribute, by_new_lookup(out, attribute, 0));
    }
    ask_about(0);
    ask_about(1);
    ask_about(UNKNOWN_DEVICE);
    ask_about(-1);
    ASK(0, 0, cuDeviceGetAttribute(NULL, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
    ASK(0, 0, cuDeviceGetProperties(NULL, 0));
    ASK(0, 0, cuDeviceGetName(NULL, 256, 0));
    ASK(0, 0, cuDeviceGetPCIBusId(NULL, 256, 0));
}

void initialise(void)
{
    MUST(cuInit(0));
}

int reset_device(void)
{
    __typeof__(&cuDevicePrimaryCtxReset) reset = DRIVER(cuDevicePrimaryCtxReset);
    return reset ? reset(0) : CUDA_ERROR_NOT_SUPPORTED;
}
