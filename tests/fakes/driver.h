/* What the parts of the fake driver share. */
#pragma once

#include "cuda_api.h"
#include "inside.h"

/* How each call begins. */
#define ENTER(arguments_are_valid) \
    TRY(ENTERED() ?: cuPrivateStatus() ?: (arguments_are_valid) ? 0 : INVALID_VALUE)

#pragma GCC visibility push(hidden)
struct context *fake_current_context(void);

void start_system_calls(void);
void before_reserving(void);
void tell_kernel(void);
void *map_memory(void *wanted, size_t size, bool is_for_device);
#pragma GCC visibility pop
