/* What gpustat needs beyond the rest of the fake NVML, to take the path that it takes on a GPU. */
#include "inside.h"

static int list_no_process(unsigned *count)
{
    *count = 0;
    return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *device __attribute__((unused)), unsigned *count)
{
    return ENTERED() ?: list_no_process(count);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void *device __attribute__((unused)), unsigned *count)
{
    return ENTERED() ?: list_no_process(count);
}
