/* Calls of a CUDA runtime, alone and before a launch. Built once for each runtime. */
#include "../baselines/by_hand.h"
#include "../baselines/limit.h"
#include "harness.h"

#include <string.h>

static CUfunction kernel;
static struct cudaDeviceProp asked_once;
static int device_count;

static int current_properties(struct cudaDeviceProp *out)
{
    int device;
    int status = cudaGetDevice(&device);
    return status ? status : (int)cudaGetDeviceProperties(out, device);
}

static int current_properties_at_limit(struct cudaDeviceProp *out)
{
    int device;
    int status = limit_fixed(&device, 0, 0);
    return status ? status : limit_struct(out, device);
}

static int ask_and_launch(struct cudaDeviceProp *out)
{
    int status = cudaGetDeviceProperties(out, 0);
    return status ? status : (int)launch(kernel, out->multiProcessorCount);
}

/* The devices in turn, without a division in the loop. */
static inline int next_device(int count)
{
    static _Thread_local int device;
    return device = device + 1 < count ? device + 1 : 0;
}

static void prepare_launches(void)
{
    enter_context();
    if (!kernel)
        kernel = load_kernel("idle");
}

static void wait_for_launches(void)
{
    MUST(wait_for_device());
}

static void ask_each_device(void)
{
    struct cudaDeviceProp properties;
    for (int device = 0; device < device_count; device++)
        MUST(cudaGetDeviceProperties(&properties, device));
}

/* The fake runtime lacks it. */
#pragma weak cudaPointerGetAttributes

LOOP(properties, cudaGetDeviceProperties(out, 0))
LOOP(pointer, cudaPointerGetAttributes(out, &device_count))
LOOP(properties_limit, limit_struct(out, 0))
LOOP(one_device, cudaGetDeviceProperties(out, next_device(device_count > 0)))
LOOP(each_device, cudaGetDeviceProperties(out, next_device(device_count)))
LOOP(device, cudaGetDevice(out))
LOOP(device_without_context, cudaGetDevice(out))
LOOP(fixed, cudaDeviceGetAttribute(out, cudaDevAttrWarpSize, 0))
LOOP(clock_rate, cudaDeviceGetAttribute(out, cudaDevAttrClockRate, 0))
LOOP(current, current_properties(out))
LOOP(current_limit, current_properties_at_limit(out))
LOOP(megengine, mutex_and_records(out))
LOOP(mindspore, one_struct(out))
LOOP(thrust, fixed_array(out))
LOOP(nd4j, map_and_thread_device(out))
LOOP(ask_then_launch, ask_and_launch(out))
LOOP(only_launch, launch(kernel, asked_once.multiProcessorCount))

static const struct work works[] = {
    WORK(properties),
    WORK(pointer, .prepare = enter_context),
    WORK(properties_limit),
    WORK(one_device),
    WORK(each_device, .prepare = ask_each_device),
    WORK(device, .prepare = enter_context),
    WORK(device_without_context),
    WORK(fixed),
    WORK(clock_rate),
    WORK(current, .prepare = enter_context),
    WORK(current_limit),
    WORK(megengine, .prepare = enter_context),
    WORK(mindspore, .prepare = enter_context),
    WORK(thrust, .prepare = enter_context),
    WORK(nd4j, .prepare = enter_context),
    WORK(ask_then_launch, .prepare = prepare_launches, .finish = wait_for_launches),
    WORK(only_launch, .prepare = prepare_launches, .finish = wait_for_launches),
    {0},
};

int main(int argc, char **argv)
{
    enum { UNWRITTEN = 0x5a };
    memset(&asked_once, UNWRITTEN, sizeof asked_once);
    MUST(cudaGetDeviceCount(&device_count));
    MUST(cudaGetDeviceProperties(&asked_once, 0));
    properties_size = sizeof asked_once;
    while (((char *)&asked_once)[properties_size - 1] == UNWRITTEN)
        properties_size--;
    limit_keep_struct(&asked_once, properties_size);
    return serve(works, argc, argv);
}
