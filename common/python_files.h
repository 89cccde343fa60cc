/* Whose code a Python file is, by its name. The library keeps the frame that the command will
 * show. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* From the least likely to be the user's. */
enum python_owner {
    PYTHON_LIBRARY, /* an installed package, or the standard library */
    PYTHON_UNNAMED, /* <string>: `python -c`, but also what a library generates */
    PYTHON_USER,
};

/* As in lib/python3.12/json/decoder.py, or lib/python312.zip. */
static inline bool is_under_versioned(const char *file, const char *prefix)
{
    const char *found = strstr(file, prefix);
    return found && strspn(found + strlen(prefix), ".0123456789") >= 2;
}

static inline enum python_owner python_owner_of(const char *file)
{
    if (!*file || strstr(file, "/site-packages/") || strstr(file, "/dist-packages/") ||
        is_under_versioned(file, "/lib/python3") || is_under_versioned(file, "/lib64/python3") ||
        strncmp(file, "<frozen ", strlen("<frozen ")) == 0)
        return PYTHON_LIBRARY;
    return *file == '<' ? PYTHON_UNNAMED : PYTHON_USER;
}
