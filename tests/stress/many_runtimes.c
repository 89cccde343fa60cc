/* many_runtimes LIBRARY...: looks up the setter of each, and then switches the device of the last.
 *
 * With enough of them, the library has no thunk left for that setter, and has one for its getter.
 */
#include "cuda_api.h"

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = NULL;
    __typeof__(cudaSetDevice) *set_device = NULL;
    for (int i = 1; i < argc; i++)
        if ((library = dlopen(argv[i], RTLD_NOW)))
            set_device = dlsym(library, "cudaSetDevice");
    if (!library || !set_device)
        errx(2, "no runtime");
    __typeof__(cudaGetDevice) *get_device = dlsym(library, "cudaGetDevice");
    for (int wanted = 0, device = -1; wanted < 3; wanted++) {
        int code = set_device(wanted) ?: get_device(&device);
        printf("%d %d\n", code, device);
    }
}
