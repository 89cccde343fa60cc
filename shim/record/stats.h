/* The few lines on stderr at exit. */
#pragma once

/* The caller holds the lock. */
void stats_print(void);
