/* Calls a linked runtime from this object's own code. It is built without tail calls. */
#include "runtime.h"

#define CALLER(name, parameters, arguments) \
    static int call_##name parameters       \
    {                                       \
        return name arguments;              \
    }
RUNTIME_FUNCTIONS(CALLER)

#define ADDRESS(name, ...) call_##name,
const struct runtime linked_runtime = {RUNTIME_FUNCTIONS(ADDRESS)};
