/* A library whose variables start as nvmlShutdown's address. The loader copies one into each
 * thread, and the other into a program that uses it. With COPIER, this is that part of the program.
 */
#include "vendor_api.h"

#include <stdio.h>

#ifdef COPIER
extern __typeof__(nvmlShutdown) *exported_shutdown;

void shut_down_by_copy(void)
{
    printf("shut down: %d\n", exported_shutdown());
}
#elif defined(PER_THREAD)
_Thread_local __typeof__(nvmlShutdown) *own_shutdown = nvmlShutdown;

void shut_down_by_copy(void)
{
    printf("shut down: %d\n", own_shutdown());
}
#else
__typeof__(nvmlShutdown) *exported_shutdown = nvmlShutdown;
#endif
