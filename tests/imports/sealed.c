/* A preload under which read-only memory stays so, as if it were sealed. */
#include <errno.h>
#include <sys/mman.h>

int mprotect(void *start, size_t size, int protection)
{
    (void)start, (void)size, (void)protection;
    errno = EPERM;
    return -1;
}
