/* NVML's one cached call. */
#include "harness.h"

#include <nvml.h>

static nvmlDevice_t device;

LOOP(max_clock, nvmlDeviceGetMaxClockInfo(device, NVML_CLOCK_SM, out))

int main(int argc, char **argv)
{
    MUST(nvmlInit());
    MUST(nvmlDeviceGetHandleByIndex(0, &device));
    return serve((struct work[]){WORK(max_clock), {0}}, argc, argv);
}
