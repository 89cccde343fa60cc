#include "handles.h"

#include "base/base.h"

enum { HANDLE_LIMIT = 128 };

/* Filled from the start; 0 is a free place. */
static struct {
    _Atomic word handle;
    atomic_bool is_expired;
} fetched[HANDLE_LIMIT];

bool nvml_handle_fetched(word handle)
{
    for (unsigned i = 0; i < HANDLE_LIMIT; i++) {
        word known = 0;
        if (atomic_compare_exchange_strong(&fetched[i].handle, &known, handle) || known == handle) {
            fetched[i].is_expired = false;
            return true;
        }
    }
    return false;
}

void nvml_handles_expire(void)
{
    for (unsigned i = 0; i < HANDLE_LIMIT && fetched[i].handle; i++)
        fetched[i].is_expired = true;
}

void nvml_handles_forget(void)
{
    for (unsigned i = 0; i < HANDLE_LIMIT && fetched[i].handle; i++) {
        fetched[i].is_expired = false;
        fetched[i].handle = 0;
    }
}

/* 0 stands for any handle. */
static bool is_expired(word handle)
{
    for (unsigned i = 0; i < HANDLE_LIMIT && fetched[i].handle; i++)
        if (fetched[i].is_expired && (!handle || fetched[i].handle == handle))
            return true;
    return false;
}

bool nvml_has_expired(void)
{
    return is_expired(0);
}

/* Setters' rows list no parameters. A first argument that is no handle never equals one. */
bool nvml_handles_are_expired(enum function function, const word *arguments)
{
    for (unsigned i = 0; i < PARAMETER_LIMIT; i++) {
        struct parameter parameter = function_rows[function].parameters[i];
        bool is_handle = parameter.role == IS_DEVICE && parameter.size == sizeof(word);
        if ((is_handle || (i == 0 && !parameter.role)) && arguments[i] && is_expired(arguments[i]))
            return true;
    }
    return false;
}
