/* What the two halves of the fake driver share. */
#pragma once

#include "cuda_api.h"
#include "inside.h"

/* How each call begins. */
#define ENTER(arguments_are_valid) \
    TRY(ENTERED() ?: cuPrivateStatus() ?: (arguments_are_valid) ? 0 : INVALID_VALUE)

__attribute__((visibility("hidden"))) struct context *fake_current_context(void);
