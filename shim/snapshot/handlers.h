/* Keeps exit handlers in the order that they would have had.
 *
 * They run last to first, and CUDA registers its own as it starts. So one that the program
 * registers while the start is put off would run after CUDA has shut down. Each such handler is
 * wrapped so that it runs once, and is registered again after the late start. */
#pragma once

#include "common/functions.h"

/* Takes the arguments of __cxa_atexit, and changes them. Returns false if memory is short. */
bool handlers_wrap(word *arguments);

/* Registers them again, in their order. */
void handlers_renew(void);

/* The same, after the handler in these arguments. They are changed to register nothing more. */
void handlers_renew_after(word *arguments);
