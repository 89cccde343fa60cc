/* Counts and times calls. profile.h declares most of it. */
#pragma once

/* In a forked child. */
void timing_abandon(void);
