/* Learns of processes that could not make a record, whose queries a report would silently lack. */
#pragma once

#include <stdbool.h>

/* Returns a socket for the run of this name, or -1. */
int listen_for_unrecorded(const char *run);

bool heard_of_unrecorded(int listener);
