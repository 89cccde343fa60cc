/* The few lines on stderr at exit. */
#pragma once

#include "common/record_format.h"

void stats_print(const struct record *source);
