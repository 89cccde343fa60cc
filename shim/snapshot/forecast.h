/* Whether a snapshot would serve this process. snapshot.h declares the rest. */
#pragma once

#include "snapshot.h"

void forecast_load(const char *path, int flags, const void *caller);
void forecast_close(const void *caller);
void forecast_exit(void);
