/* An OpenCL vendor's library, which hands its own functions to the ICD loader in a table. */
#include "icd.h"

#include <string.h>

int clGetPlatformInfo(const struct dispatch *platform, unsigned what, size_t size, char *out,
                      size_t *length)
{
    memcpy(out, "vendor", sizeof "vendor");
    return 0;
}

int clGetPlatformIDs(void)
{
    return 7;
}

static int count_by_tail_call(void)
{
    return clGetPlatformIDs();
}

const struct dispatch dispatch = {clGetPlatformInfo, count_by_tail_call};
