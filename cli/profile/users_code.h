/* Which frame of a stack is the user's own code, and which library asked on its behalf. */
#pragma once

#include "profile/native_stack.h"
#include "profile/sites.h"

/* Sets the origin's `place`, `asker` and `library`. */
void find_user(struct origin *origin, const struct native_stack *native,
               const struct record *record, const struct record_stack *stack);

struct place python_place(const struct record *record, const struct record_python_frame *frame);
