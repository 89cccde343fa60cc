#include "module.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#pragma weak cudaGetLastError /* the tiny runtimes lack it */

#define NO_TAIL_CALL(call)                         \
    ({                                             \
        volatile __typeof__(call) result = (call); \
        result;                                    \
    })

static int ask(struct fake_properties *out, int device)
{
    return NO_TAIL_CALL(cudaGetDeviceProperties(out, device));
}

static int ask_by_tail_call(struct fake_properties *out, int device)
{
    return cudaGetDeviceProperties(out, device);
}

static int last_error(void)
{
    return cudaGetLastError();
}

static int version(int *out)
{
    return NO_TAIL_CALL(cudaRuntimeGetVersion(out));
}

static void *find(void *handle, const char *name)
{
    return NO_TAIL_CALL(dlsym(handle, name));
}

static void *open_library(const char *library)
{
    return NO_TAIL_CALL(dlopen(library, RTLD_NOW));
}

static int close_library(void *handle)
{
    return dlclose(handle);
}

const struct module module = {ask,  ask_by_tail_call, last_error,   version,
                              find, open_library,     close_library};

static void *ask_twice(void *moment)
{
    for (int i = 0; i < 2; i++) {
        struct fake_properties properties = {0};
        int code = ask(&properties, 0);
        printf("%s -> %d runtime %d \n", (const char *)moment, code, properties.runtime);
    }
    return NULL;
}

static void ask_if_told(char *moment)
{
    const char *told = getenv("MODULE_ASKS");
    long seconds = told ? strtol(told, NULL, 10) : 0;
    if (told && !seconds)
        ask_twice(moment);
    pthread_t thread;
    if (!seconds || pthread_create(&thread, NULL, ask_twice, moment))
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    if (pthread_timedjoin_np(thread, NULL, &deadline)) {
        printf("%s -> the thread is stuck \n", moment);
        fflush(stdout);
        _Exit(1);
    }
}

__attribute__((constructor)) static void on_load(void)
{
    ask_if_told("constructor");
}

__attribute__((destructor)) static void on_unload(void)
{
    ask_if_told("destructor");
}
