/* While the library tries an address in order to learn a rule, that rule is learned from another,
 * and the first is registered. Prints the type of the other three times. */
#include "cuda_api.h"
#include "fake.h"

#include <stdio.h>

static char first[8192], other[8192];

static int type_of(void *pointer)
{
    int type = -1;
    cuPointerGetAttributes(1, (int[]){2}, (void *[]){&type}, pointer);
    return type;
}

static void overtake(void)
{
    enum { TRIAL = 3 }; /* after the program's two calls */
    static int calls;
    if (++calls != TRIAL)
        return;
    for (int i = 0; i < 3; i++)
        type_of(other);
    cuMemHostRegister_v2(first, 4096, 0);
}

int main(void)
{
    struct context *context;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context))
        return 1;
    fake_on_call("cuPointerGetAttributes", overtake);
    type_of(first);
    type_of(first);
    printf("%d %d %d\n", type_of(other), type_of(other), type_of(other));
}
