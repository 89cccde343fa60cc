#include "functions.h"

const struct function_info *function_info(enum function function)
{
#define FUNCTION_INFO(name, kind, ...) {#name, kind},
    static const struct function_info table[] = {FUNCTIONS(FUNCTION_INFO)};
    return &table[function];
}
