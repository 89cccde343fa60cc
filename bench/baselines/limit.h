/* The limit of any preload: a bare call into a shared library that copies the answer, and for a
 * live value reads the coarse clock once. The calls have the shape of those that they stand for. */
#pragma once

#include <stddef.h>

void limit_keep_struct(const void *bytes, size_t size);

int limit_fixed(int *out, int attribute, int device);
int limit_live(int *out, int attribute, int device);
int limit_struct(void *out, int device);
