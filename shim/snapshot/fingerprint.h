/* A snapshot's fingerprint: a hash of everything that decides what CUDA sees. */
#pragma once

#include "elf/objects.h"

/* At the start, which is when the loader reads its variables. False if memory is short. */
bool fingerprint_prepare(void);

/* For the answers of this library, a driver or a runtime. 0 means that no snapshot may be used. */
uint64_t fingerprint_for(const struct object *library, bool is_runtime);

/* Changes when the file is replaced or written to. */
uint64_t fingerprint_of_file(const char *path);

/* Whether the text starts with the name of a variable that is part of the key. */
bool fingerprint_has_variable(const char *text);
