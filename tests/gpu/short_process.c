/* short_process STEP...: asks a shared runtime about the GPU, and may then go on to do more. */
#include "device.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void print_bytes(const char *what, int status, const void *bytes, size_t size)
{
    printf("%s %d ", what, status);
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)bytes)[i]);
    puts("");
}

#define SHOW(type, call)                            \
    do {                                            \
        type out;                                   \
        memset(&out, 0x5a, sizeof out);             \
        print_bytes(#call, call, &out, sizeof out); \
    } while (0)

static void ask(void)
{
    SHOW(int, cudaGetDeviceCount(&out));
    SHOW(struct cudaDeviceProp, cudaGetDeviceProperties(&out, 0));
}

static void ask_driver(void)
{
    SHOW(int, DRIVER(cuDeviceGetCount)(&out));
    SHOW(size_t, DRIVER(cuDeviceTotalMem_v2)(&out, 0));
    SHOW(CUuuid, DRIVER(cuDeviceGetUuid)(&out, 0));
}

static void ask_wrongly(void)
{
    SHOW(struct cudaDeviceProp, cudaGetDeviceProperties(&out, 99));
    printf("last error %d\n", cudaGetLastError());
}

static void work(void)
{
    void *memory = NULL;
    printf("work %d", cudaMalloc(&memory, 64));
    printf(" %d\n", cudaMemset(memory, 7, 64));
    SHOW(int, cudaMemcpy(&out, memory, sizeof out, cudaMemcpyDeviceToHost));
}

/* cuDevicePrimaryCtxSetFlags is outside the table. */
static void work_with_driver(void)
{
    printf("flags %d\n", DRIVER(cuDevicePrimaryCtxSetFlags_v2)(0, CU_CTX_SCHED_YIELD));
}

static void start_driver(void)
{
    printf("cuInit %d\n", DRIVER(cuInit)(0));
}

static void hide_devices(void)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
}

static void ask_in_child(void)
{
    fflush(stdout);
    if (fork() == 0) {
        ask();
        ask_driver();
        work();
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
}

static void work_at_exit(void)
{
    atexit(work);
}

static void time_first_call(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    MUST(cudaGetDeviceCount(&(int){0}));
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {{"ask", ask},
                 {"ask-driver", ask_driver},
                 {"ask-wrongly", ask_wrongly},
                 {"work", work},
                 {"work-driver", work_with_driver},
                 {"start", start_driver},
                 {"hide", hide_devices},
                 {"fork", ask_in_child},
                 {"time", time_first_call},
                 {"at-exit", work_at_exit}};
    for (int i = 1; i < argc; i++)
        for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
            if (strcmp(argv[i], steps[step].name) == 0)
                steps[step].take();
}
