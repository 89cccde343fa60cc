/* Keeps a host's MemorySanitizer from judging the library's own calls of libc. It does not see this
 * library's writes, and so would take our buffers for uninitialised. These pairs may nest. */
#pragma once

#include "base.h"

/* NULL in every other host. */
__attribute__((weak)) EXPORTED void __msan_scoped_disable_interceptor_checks(void);
__attribute__((weak)) EXPORTED void __msan_scoped_enable_interceptor_checks(void);

INLINE void sanitizer_pause(void)
{
    if (unlikely(__msan_scoped_disable_interceptor_checks))
        __msan_scoped_disable_interceptor_checks();
}

INLINE void sanitizer_resume(void)
{
    if (unlikely(__msan_scoped_enable_interceptor_checks))
        __msan_scoped_enable_interceptor_checks();
}
