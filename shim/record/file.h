/* A record's file on its disk. It is read-only, and is open only while it is being changed, because
 * programs close descriptors that are not theirs.
 *
 * The caller holds the lock. What can fail returns 0 or an errno, and may change errno. */
#pragma once

#include "base/base.h"

/* Notes the directory, before the program can leave the one that it starts in. */
void file_prepare(void);

/* The directory's absolute path; empty if no file is to be made. */
extern HIDDEN char file_directory[];

/* Makes this process's file, with room for `size` bytes. `*mapping` is set to those bytes where a
 * full disk cannot make a write to them fail. Elsewhere it is NULL, and file_write fills the file.
 */
int file_create(const char *host, size_t size, void **mapping);

void file_remove(void);

/* Makes room for more, and maps the new part unless `mapping` is NULL. */
int file_grow(size_t size, size_t new_size, void **mapping);

struct file_part {
    char *bytes;
    uint32_t offset, size;
};

/* Writes the first `size` bytes of the parts. The first `header_size` of them go last. */
int file_write(const struct file_part *parts, size_t size, size_t header_size);
