/* Writes down who made a call. Addresses only: symbols are the command's work. */
#pragma once

#include "timing.h"

/* Credits calls of the tally's query to the present stack. */
void sites_add(const struct tally *tally, uint64_t count, uint64_t time_ns);

/* Completes a mismatch with the present stack and the place where the answers differ. */
void sites_add_mismatch(const struct tally *tally, struct record_mismatch *mismatch,
                        struct excerpt cached, struct excerpt real);

void sites_abandon(void);
