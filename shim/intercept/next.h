/* Asks the loader for the definitions that come after this library. */
#pragma once

#include <stdbool.h>

/* The loader's function that this library's export stands in front of. */
void *next_definition(const char *name);

/* Whether dlsym(RTLD_NEXT, name) gives this function, or with a version, dlvsym does. True if the
 * process has neither. It takes the loader's lock, and clears dlerror. */
bool libc_finds_next(const char *name, const char *version, const void *function);
