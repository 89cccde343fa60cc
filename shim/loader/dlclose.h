/* Sees libraries leave, so that nothing that was learned from them outlives them. */
#pragma once

#include "base.h"

/* Rises after a dlclose that unloaded something, before it stops counting as under way. */
extern HIDDEN atomic_uint unload_epoch;
extern HIDDEN atomic_uint unloads_under_way;
