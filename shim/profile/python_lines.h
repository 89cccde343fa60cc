/* Decodes the three formats of CPython's line tables. */
#pragma once

#include "python_layout.h"
#include "python_memory.h"

/* The line of the instruction at this offset in bytes, or 0 if it has none. */
unsigned python_line(struct python_memory *memory, const struct python_layout *layout,
                     uintptr_t line_table, int first_line, int64_t instruction);
