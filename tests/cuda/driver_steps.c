/* The steps that call the driver: by its linked symbols with LINKED, and else as `via` says. */
#include "cuda_api.h"
#include "steps.h"

#define BY_DLSYM(name) ((__typeof__(name) *)symbol_of("libcuda.so.1", #name))

#ifdef LINKED
#define QUERY(name) name
#else
#define QUERY(name) ((__typeof__(name) *)look_up(#name))

static int version; /* for cuGetProcAddress; 0 for dlsym */

STEP(via)
{
    version = step->n[0];
}

/* As a runtime does it: the function that dlsym gave is asked for itself first. */
static void *look_up(const char *name)
{
    void *getter, *address = NULL;
    if (version >= 12000) {
        BY_DLSYM(cuGetProcAddress_v2)("cuGetProcAddress", &getter, version, 0, NULL);
        ((__typeof__(cuGetProcAddress_v2) *)getter)(name, &address, version, 0, NULL);
    } else if (version) {
        BY_DLSYM(cuGetProcAddress)("cuGetProcAddress", &getter, version, 0);
        ((__typeof__(cuGetProcAddress) *)getter)(name, &address, version, 0);
    } else {
        address = symbol_of("libcuda.so.1", name);
    }
    return address;
}
#endif

static struct context *contexts[16];

STEP(init)
{
    say_code(QUERY(cuInit)(0));
}

STEP(attribute)
{
    say_number(QUERY(cuDeviceGetAttribute)(out(), step->n[0], step->n[1]));
}

STEP(old_props)
{
    struct old_properties *properties = out();
    int code = QUERY(cuDeviceGetProperties)(properties, step->n[0]);
    say(code, "clock %d", code ? 0 : properties->clock);
}

STEP(name)
{
    say_text(QUERY(cuDeviceGetName)(out(), step->n[1], step->n[0]));
}

STEP(bus_id)
{
    say_text(QUERY(cuDeviceGetPCIBusId)(out(), step->n[1], step->n[0]));
}

/* create SLOT DEVICE [MULTIPROCESSORS] */
STEP(create)
{
    struct context **context = &contexts[step->n[0]], *before = *context;
    struct affinity limit = {.multiprocessors = step->n[2]};
    int code = BY_DLSYM(cuCtxCreate_v3)(context, &limit, 1, 0, step->n[1]);
    say(code, "%s address", *context == before ? "same" : "new");
}

STEP(destroy)
{
    say_code(BY_DLSYM(cuCtxDestroy_v2)(contexts[step->n[0]]));
}

STEP(set_current)
{
    say_code(BY_DLSYM(cuCtxSetCurrent)(contexts[step->n[0]]));
}

STEP(no_context)
{
    say_code(BY_DLSYM(cuCtxSetCurrent)(NULL));
}

STEP(push)
{
    say_code(BY_DLSYM(cuCtxPushCurrent_v2)(contexts[step->n[0]]));
}

STEP(pop)
{
    say_code(BY_DLSYM(cuCtxPopCurrent_v2)(NULL));
}

STEP(has_context)
{
    struct context *context = NULL;
    int code = BY_DLSYM(cuCtxGetCurrent)(&context);
    say(code, "%s", context ? "yes" : "no");
}
