/* Stops the cache at exit, before a vendor's library is torn down and starts to give errors. */
#pragma once

#include <stdbool.h>

/* Call after a good answer from `real`. If it returns false, the answer must not be kept. */
bool exit_watch(void *real);

/* After an unload: a library that comes back registers its handlers again, and so must we. */
void exit_unwatch_unloaded(void);
