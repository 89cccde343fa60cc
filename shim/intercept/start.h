/* Starts the library, and wires fork, unloads and exit to the layers that they concern. */
#pragma once

#include "base/process.h"

bool start_now(void);

/* Called for each library that is loaded, and for the program, before its constructors. That can
 * be before this library's own constructor, and under the loader's lock. */
void start_library(void);

/* Reads the settings, once: other libraries' constructors may get here before ours.
 * Returns false if it is too early, or while another thread is doing it. */
INLINE bool start(void)
{
    return process_started() || start_now();
}
