/* What /proc tells of another process. */
#pragma once

#include <stdio.h>

/* /proc/PID/NAME, for reading; NULL if it cannot be opened. */
FILE *open_part(int pid, const char *name);

/* A process's memory. Kernel threads and zombies have none. */
struct layout {
    int id; /* of the thread that it was read from */
    unsigned long threads, size, code_end, stack;
};

struct layout layout_of(int pid);

/* A thread can end while it is looked at, and then another is tried. */
enum { THREAD_TRIES = 100 };

/* Once its main thread has ended, a process shows its memory only under another thread's id. */
struct layout live_layout(int pid);
