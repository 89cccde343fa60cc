/* The PROPCACHE_* settings and their parser, which the command uses for its options too. */
#pragma once

#include "duration.h"
#include "functions.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum mode { MODE_CACHE, MODE_PROFILE, MODE_VERIFY, MODE_OFF };

struct settings {
    enum mode mode;
    int64_t max_age_ns;
    enum { STATS_UNSET, STATS_OFF, STATS_ON } stats;
    bool hold_nvml;
    const char *record; /* points into the parsed text, and is not NUL-terminated */
    size_t record_length;
    bool snapshot;
    const char *snapshot_directory; /* as `record`; NULL for the default */
    size_t snapshot_directory_length;
    int64_t snapshot_age_ns;
    bool skip_function[FUNCTION_COUNT];
    bool skip_attribute[ATTRIBUTE_SLOTS];
};

#define DEFAULT_SETTINGS \
    ((struct settings){  \
        .mode = MODE_CACHE, .max_age_ns = 1000000000, .snapshot_age_ns = 600000000000})

/* Sets one variable, such as "PROPCACHE_MAX_AGE". Returns NULL, or for a bad value what the
 * variable takes, in words that follow "takes". An empty value changes nothing. */
const char *settings_set(struct settings *settings, const char *variable, const char *value);

/* Reads the environment. Returns false and writes a message if a value is bad. */
bool settings_from_environment(struct settings *settings, char *message, size_t size);

const char *mode_name(enum mode mode);
