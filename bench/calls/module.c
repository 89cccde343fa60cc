/* Links the driver and is loaded late, as a Python extension is. */
#include <cuda.h>

int count_devices(void *out, long calls)
{
    int status = 0;
    while (calls--)
        status |= (int)cuDeviceGetCount(out);
    return status;
}
