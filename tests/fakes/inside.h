/* What the fakes themselves need of libfake.so. Tests use fake.h. */
#pragma once

#include "fake.h"

#include <stdatomic.h>

enum { US = 1000, MS = 1000000 };

struct fake_function *fake_function(const char *name);
/* Counts a call and obeys the controls. Returns the error to inject, or 0. */
int fake_enter(struct fake_function *function);

/* With FAKE_LATENCY=1 these take that long; the second serves one thread at a time. */
void fake_spend(long ns);
void fake_spend_in_turn(long ns);

/* The time of the driver's start and end, which depends on other processes: see FAKE_GPU. */
void fake_open_gpu(void);
void fake_close_gpu(void);

/* An mmap that is no call of the driver's own library. */
void *fake_map_elsewhere(void *wanted, size_t size);

/* Writes "Fake GPU <model>" as snprintf would. */
void fake_name(int device, char *out, size_t size);

static inline bool is_device(int device)
{
    return device >= 0 && device < fake_devices();
}

#define ENTERED()                                           \
    ({                                                      \
        static struct fake_function *_Atomic this_function; \
        if (!this_function)                                 \
            this_function = fake_function(__func__);        \
        fake_enter(this_function);                          \
    })

#define TRY(call)            \
    do {                     \
        int error_ = (call); \
        if (error_)          \
            return error_;   \
    } while (0)

/* atexit, spelled out: ThreadSanitizer's own would run the handler after its library's dlclose. */
static inline void at_exit_or_unload(void (*handler)(void *))
{
    extern int register_handler(void (*)(void *), void *, void *) __asm__("__cxa_atexit");
    extern void *this_library __asm__("__dso_handle") __attribute__((visibility("hidden")));
    register_handler(handler, NULL, this_library);
}
