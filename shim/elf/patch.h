/* Writes into a loaded object, also where the loader has made it read-only. */
#pragma once

#include "objects.h"

/* Does nothing if the system refuses. The protection is left as the loader set it. */
bool object_patch(const struct object *object, void *place, const void *bytes, size_t size);
