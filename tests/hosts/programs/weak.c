/* Links no driver, and tells by a weak reference whether there is one. */
#include "cuda_api.h"

#include <stdio.h>

#pragma weak cuDeviceGetAttribute
#pragma weak cuCtxGetDevice

int main(void)
{
    int value = 0;
    printf("cuCtxGetDevice is %s\n", cuCtxGetDevice ? "there" : "NULL");
    if (cuDeviceGetAttribute)
        printf("cuDeviceGetAttribute gives %d\n", cuDeviceGetAttribute(&value, FAKE_CLOCK, 0));
    return value;
}
