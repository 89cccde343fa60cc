/* The numbers that reports give to devices. */
#pragma once

#include "common/functions.h"

/* For the device argument of a call of this real function, or RECORD_NONE. It may call the vendor.
 */
int device_number(enum function function, const void *real, uint64_t device);
