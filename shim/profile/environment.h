/* What a child's environment needs, if the child is to be a part of this run. */
#pragma once

#include "base/base.h"
#include "common/functions.h"

/* At the start: copies the run's variables, since programs clear and overwrite theirs. Returns
 * false if memory is short. */
bool environment_prepare(void);

/* False if something is missing that can be given back. A NULL environment is an empty one. */
bool environment_can_stay(char *const *given);

/* Calls `use` with the whole new environment, and with those of its variables that are new. Both
 * end in NULL, and are on the stack. */
typedef word environment_user(char **environment, char **additions, void *argument);
word environment_restore(char *const *given, environment_user *use, void *argument);
