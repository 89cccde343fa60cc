/* Sees libraries leave, so that nothing that was learned from them outlives them. */
#pragma once

#include "base.h"

/* Rises when an unload is noticed, which is before its dlclose stops counting as under way. */
extern HIDDEN atomic_uint unload_epoch;
extern HIDDEN atomic_uint unloads_under_way;

/* Forgets everything if an object was unloaded since the last look. Whoever learns a real function
 * calls this first: dlclose looks only from then on, and not every dlclose comes through ours. */
void notice_unloads(void);

/* What a lookup of dlclose gets in place of `found`. Python unloads through such a pointer. */
void *dlclose_in_place_of(void *found);
