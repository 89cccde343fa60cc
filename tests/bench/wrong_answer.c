/* A broken stand-in for the library: from the second call on, one byte of the struct is wrong. */
#include <dlfcn.h>

int cudaGetDeviceProperties_v2(char *out, int device)
{
    static int calls;
    int (*real)(char *, int) = dlsym(RTLD_NEXT, "cudaGetDeviceProperties_v2");
    int status = real(out, device);
    if (status == 0 && calls++)
        out[700] ^= 1;
    return status;
}
