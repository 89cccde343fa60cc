/* Which loaded object the loader took for a DT_NEEDED name. */
#pragma once

#include "objects.h"

/* False if that cannot be told, as when the name is a link in a directory that only the loader
 * knows of. It leaves errno alone. */
bool dependency_of(const struct object *parent, const char *need, struct object *found);
