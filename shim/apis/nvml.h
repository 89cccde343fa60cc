/* What the table cannot say of NVML. */
#pragma once

#include <stdint.h>

/* The index of a device's handle in the library that holds `real`, or RECORD_NONE. */
int nvml_device_number(const void *real, uint64_t device);
