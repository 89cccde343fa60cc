/* Recognises CUDA's runtime where it is linked into the user's own module. */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

/* One of its public functions, by the whole name: a program may well have its own cudaCheck. */
bool is_runtime_entry(const char *function);

/* Any of its functions, or a template from its header. Both names may be NULL. */
bool is_runtime_code(const char *function, const char *file);

/* These two need no symbols. The second gives the public function that `address` seems to be in,
 * or NULL; any function that holds the same name for a message looks just the same. */
bool holds_static_runtime(Elf *elf);
const char *runtime_entry_at(Elf *elf, uint64_t address);

bool holds_text(Elf *elf, const char *text);
