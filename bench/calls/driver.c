/* Calls of the driver: linked, as Triton makes them, and through a pointer, as a runtime does. */
#include "../baselines/limit.h"
#include "harness.h"

#define FIXED CU_DEVICE_ATTRIBUTE_WARP_SIZE

static __typeof__(&cuDeviceGetAttribute) looked_up;

LOOP(fixed, cuDeviceGetAttribute(out, FIXED, 0))
LOOP(fixed_looked_up, looked_up(out, FIXED, 0))
LOOP(fixed_limit, limit_fixed(out, FIXED, 0))
LOOP(multiprocessors, cuDeviceGetAttribute(out, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0))
LOOP(clock_rate, cuDeviceGetAttribute(out, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 0))
LOOP(memory_clock_rate, cuDeviceGetAttribute(out, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 0))
LOOP(compute_mode, cuDeviceGetAttribute(out, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 0))
LOOP(live_limit, limit_live(out, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 0))
LOOP(old_properties, cuDeviceGetProperties(out, 0))
LOOP(name, cuDeviceGetName(out, 256, 0))
LOOP(bus_id, cuDeviceGetPCIBusId(out, 16, 0))

/* Ten fixed attributes of so many devices in turn. */
static int next_of(int *out, unsigned devices)
{
    static const unsigned char attributes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    static unsigned index;
    index = index + 1 < devices * sizeof attributes ? index + 1 : 0;
    return cuDeviceGetAttribute(out, attributes[index % sizeof attributes],
                                (int)(index / sizeof attributes));
}

LOOP(among_100, next_of(out, 10))
LOOP(among_10000, next_of(out, 1000))

static const struct work works[] = {
    WORK(fixed),          WORK(fixed_looked_up),
    WORK(fixed_limit),    WORK(multiprocessors),
    WORK(clock_rate),     WORK(memory_clock_rate),
    WORK(compute_mode),   WORK(live_limit),
    WORK(old_properties), WORK(name),
    WORK(bus_id),         WORK(among_100),
    WORK(among_10000),    {0},
};

int main(int argc, char **argv)
{
    MUST(cuInit(0));
    looked_up = DRIVER(cuDeviceGetAttribute);
    return serve(works, argc, argv);
}
