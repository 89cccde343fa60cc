/* NVML's device handles: which of them the program must fetch again. */
#pragma once

#include "common/functions.h"

/* After a real shutdown a handle is invalid until it is fetched again, though its address stays the
 * same. While NVML is held it does not know of the shutdown, so these keep track in its place. */

/* Returns false if there is no space to note it. */
bool nvml_handle_fetched(word handle);

void nvml_handles_expire(void);
void nvml_handles_forget(void);

/* Whether a call has an expired handle among its arguments. */
bool nvml_handles_are_expired(enum function function, const word *arguments);
bool nvml_has_expired(void);
