/* Turns a vendor's rows of the function table into its ways in: exports and thunks.
 *
 * A vendor's file includes its API's header, writes a hook for each row that is not TIMED, defines
 *   VENDOR_STATUS    the type that its functions return
 *   VENDOR_ABSENT    the status for a call whose real function is not loaded
 *   VENDOR_VERSIONS  its symbol versions
 * and ends with ITS_FUNCTIONS(INTERCEPT). */
#pragma once

#include "loader/binding.h"
#include "loader/thunks.h"
#include "query.h"

/* Rows without parameters expand to `f()`, and their fields replace the subject's defaults. */
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#pragma GCC diagnostic ignored "-Woverride-init"

/* HOOK(name, parameters...) gets the caller's arguments after the real function, `real`. */
#define HOOK(name, ...) INLINE VENDOR_STATUS hook_##name(typeof(&(name)) real, ##__VA_ARGS__)

/* The real function of a query, with its type. */
#define REAL(name, query) ((typeof(&(name)))(query)->subject.real)

// clang-format off
#define INTERCEPT(name, kind, parameters, arguments, ...) \
    kind##_HOOK(name, parameters, arguments, __VA_ARGS__) \
    NOINLINE VENDOR_STATUS call_##name AFTER_REAL(parameters) \
    { \
        return hook_##name AFTER(real, arguments); \
    } \
    THUNK_SLOTS(THUNK, name, parameters, arguments) \
    void *thunk_of_##name(unsigned slot) \
    { \
        switch (slot) { \
            THUNK_SLOTS(THUNK_CASE, name) \
            default: return NULL; \
        } \
    } \
    EXPORT(any, UNVERSIONED, name, parameters, arguments) \
    VENDOR_VERSIONS(EXPORT, name, parameters, arguments)

#define CACHED_HOOK(...)
#define WATCHED_HOOK(...)
#define LOOKUP_HOOK(...)
#define TIMED_HOOK(name, parameters, arguments, ...) \
    NOINLINE VENDOR_STATUS timed_##name AFTER_REAL(parameters) \
    { \
        struct subject subject = {.function = FN_##name, .real = real, .device = NO_DEVICE, __VA_ARGS__}; \
        struct timing timing; \
        process_admits(FN_##name); \
        timing_begin(&timing, &subject); \
        return timing_end(&timing, ((typeof(&(name)))real) arguments); \
    } \
    INLINE VENDOR_STATUS hook_##name AFTER_REAL(parameters) \
    { \
        return process_fast() ? ((typeof(&(name)))real) arguments : timed_##name AFTER(real, arguments); \
    }

#define THUNK(slot, name, parameters, arguments) \
    static VENDOR_STATUS thunk_##name##_##slot parameters \
    { \
        return call_##name AFTER(thunk_real(FN_##name, slot), arguments); \
    }
#define THUNK_CASE(slot, name) case slot: return thunk_##name##_##slot;

/* name@version, with one @: linked references bind to it, and dlsym does not find it. */
#define EXPORT(tag, version, name, parameters, arguments) \
    static struct binding binding_##name##_##tag; \
    NOINLINE VENDOR_STATUS bind_##name##_##tag AFTER(void *caller, parameters) \
    { \
        void *real = binding_find(&binding_##name##_##tag, caller, #name, version, NULL); \
        return real ? call_##name AFTER(real, arguments) : VENDOR_ABSENT; \
    } \
    EXPORTED typeof(name) export_##name##_##tag; /* checks the row against the vendor's header */ \
    VENDOR_STATUS export_##name##_##tag parameters \
    { \
        void *real = binding_for_everyone(&binding_##name##_##tag); \
        if (likely(real)) \
            return hook_##name AFTER(real, arguments); \
        return bind_##name##_##tag AFTER(__builtin_return_address(0), arguments); \
    } \
    __asm__(".symver export_" #name "_" #tag ", " #name "@" version);

/* AFTER(a, (b, c)) is (a, b, c). */
#define AFTER(first, list) (first COMMA_AND list)
#define AFTER_REAL(list) AFTER(void *real, list)
#define COMMA_AND(...) , ##__VA_ARGS__
// clang-format on
