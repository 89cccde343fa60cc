/* A length of time as people type it: 1d, 36 Hours, 1.5 weeks, "1 day, 12 h ago". */
#pragma once

#include <stdint.h>

/* Returns NULL, or else what the text should have been. */
const char *parse_period(const char *text, int64_t *ns);
