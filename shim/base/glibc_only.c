/* See glibc_only.h. */
#ifdef __aarch64__

#include "base.h"

#include <sys/auxv.h>

/* libgcc calls this from a constructor, to choose its atomic instructions. Its import would be
 * strong, and not every musl has the name. */
HIDDEN unsigned long __getauxval(unsigned long type)
{
    return getauxval(type);
}

#endif
