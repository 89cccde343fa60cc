#include "device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* PTX, so that a C compiler is all that it takes. */
static const char kernels[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                              ".visible .entry idle() { ret; }\n"
                              ".visible .entry fault() { trap; }\n";

static __typeof__(&cuLaunchKernel) launch_kernel;

void must(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s gave %d\n", call, status);
        exit(1);
    }
}

void *driver_symbol(const char *name)
{
    static void *driver;
    if (!driver)
        driver = dlopen("libcuda.so.1", RTLD_NOW);
    return driver ? dlsym(driver, name) : NULL;
}

void enter_context(void)
{
    CUcontext context;
    MUST(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
    MUST(DRIVER(cuCtxSetCurrent)(context));
}

bool runs_kernels(void)
{
    return DRIVER(cuModuleLoadData);
}

CUfunction load_kernel(const char *name)
{
    launch_kernel = DRIVER(cuLaunchKernel);
    if (!runs_kernels())
        return (CUfunction)name;
    CUmodule module;
    CUfunction kernel;
    MUST(DRIVER(cuModuleLoadData)(&module, kernels));
    MUST(DRIVER(cuModuleGetFunction)(&kernel, module, name));
    return kernel;
}

CUresult launch(CUfunction kernel, int blocks)
{
    return launch_kernel(kernel, blocks, 1, 1, 32, 1, 1, 0, NULL, NULL, NULL);
}

CUresult wait_for_device(void)
{
    return runs_kernels() ? DRIVER(cuCtxSynchronize)() : CUDA_SUCCESS;
}
