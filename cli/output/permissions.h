/* Makes a new file as open to others as the one that it will replace, and no more. */
#pragma once

#include <stdbool.h>

/* Copies the owner, mode, access list and extended attributes of `path`, if that exists. Sets errno
 * if it fails. */
bool copy_permissions(int file, const char *path);
