/* Stands in for cuFFT, which is many times the size of ASTRA. ASTRA links it for its filters, and
 * the reconstruction that is timed uses none. */
#include <stdlib.h>

#define NEVER_CALLED(name) \
    void name(void)        \
    {                      \
        abort();           \
    }

NEVER_CALLED(cufftDestroy)
NEVER_CALLED(cufftExecC2R)
NEVER_CALLED(cufftExecR2C)
NEVER_CALLED(cufftPlan1d)
NEVER_CALLED(cufftSetStream)
