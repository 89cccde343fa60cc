/* NVIDIA's Multi-Process Service, before any call of the driver. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A process that starts the driver while this daemon runs becomes its client. */
static inline bool mps_daemon_runs(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/control",
             getenv("CUDA_MPS_PIPE_DIRECTORY") ?: "/tmp/nvidia-mps");
    return access(path, F_OK) == 0;
}
