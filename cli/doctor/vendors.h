/* Times each vendor's real queries on this machine. */
#pragma once

#include <stddef.h>

enum { MAX_TIMINGS = 64 };

struct timing {
    char function[64], detail[64];
    double ns;
    int error; /* what the call returned; if not 0, there is no time */
};

struct diagnosis {
    const char *vendor;
    const char *library; /* NULL if this machine has none */
    char fault[256];     /* why it stopped early, or empty */
    size_t count;
    struct timing timings[MAX_TIMINGS];
};

/* Each vendor runs in a process of its own, which may crash or hang. NULL-terminated. */
struct diagnosis **diagnose_vendors(void);
