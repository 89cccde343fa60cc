/* The steps that call a linked runtime. */
#include "cuda_api.h"
#include "steps.h"

#pragma weak cudaGetDeviceProperties_v2 /* runtime 12 alone has it */

static const char kernel;

static void ask_properties(__typeof__(cudaGetDeviceProperties) *function, int device)
{
    const struct fake_properties *p = out();
    int code = function(out(), device);
    if (code)
        say_code(code);
    else
        say(code, "%s, runtime %d, clock %d, %d SMs", p->name, p->runtime, p->clock,
            p->runtime < 13000 ? p->multiprocessors : p->multiprocessors_13);
}

STEP(props)
{
    ask_properties(cudaGetDeviceProperties, step->n[0]);
}

STEP(props_v2)
{
    ask_properties(cudaGetDeviceProperties_v2, step->n[0]);
}

/* props_by_dlsym LIBRARY DEVICE, as ctypes would. */
STEP(props_by_dlsym)
{
    ask_properties(symbol_of(step->word, "cudaGetDeviceProperties"), step->n[0]);
}

STEP(runtime_attribute)
{
    say_number(cudaDeviceGetAttribute(out(), step->n[0], step->n[1]));
}

STEP(entry_point_attribute)
{
    void *address = NULL;
    cudaGetDriverEntryPoint("cuDeviceGetAttribute", &address, 0, NULL);
    say_number(((__typeof__(cuDeviceGetAttribute) *)address)(out(), step->n[0], step->n[1]));
}

STEP(get_device)
{
    say_number(cudaGetDevice(out()));
}

STEP(set_device)
{
    say_code(cudaSetDevice(step->n[0]));
}

STEP(set_gl_device)
{
    say_code(cudaGLSetGLDevice(step->n[0]));
}

STEP(set_vdpau_device)
{
    say_code(cudaVDPAUSetVDPAUDevice(step->n[0], 0, NULL));
}

STEP(set_valid_device)
{
    say_code(cudaSetValidDevices(step->n, 1));
}

STEP(reset)
{
    say_code(cudaDeviceReset());
}

STEP(launch)
{
    struct dimensions one = {1, 1, 1};
    say_code(cudaLaunchKernel(&kernel, one, one, NULL, 0, NULL));
}

STEP(last_error)
{
    say_code(cudaGetLastError());
}

STEP(free_memory)
{
    size_t unused = 0, total;
    int code = cudaMemGetInfo(&unused, &total);
    say(code, "%zu MiB", unused >> 20);
}

STEP(allow_shared)
{
    say_code(cudaFuncSetAttribute(&kernel, MAX_DYNAMIC_SHARED, step->n[0]));
}

STEP(kernel_attributes)
{
    say_code(cudaFuncGetAttributes(out(), &kernel));
}

STEP(occupancy)
{
    say_number(cudaOccupancyMaxActiveBlocksPerMultiprocessor(out(), &kernel, 256, step->n[0]));
}

static void run_in_callback(void *steps)
{
    run_steps(steps);
}

STEP(in_host_callback)
{
    cudaLaunchHostFunc(NULL, run_in_callback, (void *)take_rest(step));
}
