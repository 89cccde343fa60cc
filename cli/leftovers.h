/* Finds the processes of a run that outlive its program, as a launcher's workers can. */
#pragma once

#include "profile/profile.h"

/* One that has asked, or has a GPU library loaded, is a gap in the profile. Any other may be a
 * harmless daemon, and is only named. */
void look_for_leftovers(struct profile *profile, const char *run);
