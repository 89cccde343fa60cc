/* Listing and examining files with no allocation, no cancellation point, and no call that an old
 * glibc lacks. */
#pragma once

#include <sys/stat.h>

/* All zeros if there is no such file. */
struct stat status_at(int directory, const char *path, int flags);

/* Visits each name that does not start with a dot. */
typedef void name_visitor(int directory, const char *name, void *argument);
void directory_each(int parent, const char *path, name_visitor *visit, void *argument);
