/* As much of OpenCL's ICD interface as shows who reaches whom. */
#pragma once

#include <stddef.h>

struct dispatch;

int clGetPlatformInfo(const struct dispatch *platform, unsigned what, size_t size, char *out,
                      size_t *length);
int clGetPlatformIDs(void);

struct dispatch {
    __typeof__(&clGetPlatformInfo) get_info;
    __typeof__(&clGetPlatformIDs) count;
};
