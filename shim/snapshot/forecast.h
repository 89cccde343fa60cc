/* Whether a snapshot would serve this process. snapshot.h declares the rest. */
#pragma once

#include "snapshot.h"

void forecast_load(const char *path, int flags, const void *caller);
void forecast_change(void); /* a fork, or one of the process's variables or rights */
void forecast_close(const void *caller);
void forecast_exit(void);
