/* What a module does for its host. Each call into the loader or a runtime comes from its own code.
 *
 * With MODULE_ASKS=0 it also asks from its constructor and destructor. With more, it asks from a
 * thread that they start and wait for, for that many seconds. */
#pragma once

#include "cuda_api.h"

typedef int properties_function(struct fake_properties *out, int device);

struct module {
    properties_function *ask, *ask_by_tail_call;
    int (*last_error)(void), (*version)(int *out);
    void *(*find)(void *handle, const char *name);
    void *(*open)(const char *library);
    int (*close)(void *handle);
};
