/* Gives back the references that this library's exports took by their names alone. */
#pragma once

#include <stdbool.h>

/* Does so for the objects that were loaded since the last time. `caller` is in an object that is
 * being initialised; NULL stands for the start of the program. */
void rebind_new_objects(const void *caller);

/* False if the latest load is still under way, and also if it failed. */
bool all_objects_are_relocated(void);
