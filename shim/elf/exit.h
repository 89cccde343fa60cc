/* Stops the cache at exit, before a vendor's library is torn down and starts to give errors. */
#pragma once

#include "libraries.h"

/* Call after a good answer from `real`. If it returns false, the answer must not be kept. */
bool exit_watch(const void *real);

/* After an unload: a library that comes back registers its handlers again, and so must we. The
 * second step takes libc's locks, and so comes once the loader's is released. */
void exit_unwatch(struct library *library);
void exit_take_back_stale(void);

/* The C++ ABI's atexit, whose handlers have an owner by which they can be taken back. */
int __cxa_atexit(void (*handler)(void *), void *argument, void *owner);
