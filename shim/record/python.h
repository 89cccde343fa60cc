/* The Python stack of the calling thread, read through whatever CPython the host has loaded. */
#pragma once

struct python_frame {
    const char *function, *file; /* valid until the thread returns to Python */
    unsigned line;
};

/* Innermost first. Gives none unless this thread already holds the GIL. Needs Python 3.9. */
unsigned python_stack(struct python_frame *frames, unsigned limit);
