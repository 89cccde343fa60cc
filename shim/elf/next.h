/* Reaches the definitions that this library's own dlsym and dlclose stand in front of. */
#pragma once

/* The function that comes after ours. */
void *next_definition(const char *name);

/* libc's dlsym(RTLD_NEXT, name), or with a version its dlvsym. A failure leaves no dlerror. */
void *libc_find_next(const char *name, const char *version);
