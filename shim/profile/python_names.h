/* Keeps one copy, in UTF-8, of each name of a Python file or function. */
#pragma once

#include "python_layout.h"
#include "python_memory.h"

/* The text of a str object, never freed. NULL if it cannot be read, or if there is no space. */
const char *python_name(struct python_memory *memory, const struct python_layout *layout,
                        uintptr_t object);
