/* mpi BATCHES SCENE...: times 8-byte messages between two ranks. Rank 0 prints a line
 * "WORK, SCENE<tab>NS" for each, the median of the batches.
 *
 * A scene is a kind of buffer. After a "+" it may name what another thread does meanwhile:
 * "launches", or "polls" free memory. With the one scene "unstarted", cuInit is never called. */
#include "device.h"

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGES = 768, LARGE = 8 << 20 };

static int rank, batches;
static bool moves; /* to a new address for each message */
static atomic_bool scene_is_over, thread_is_busy;

static double *next(double *buffer)
{
    static size_t at;
    return moves ? buffer + (at += 2) % (LARGE / 256) : buffer;
}

/* Each of these does MESSAGES of what it is named after. */
static void latency(double *buffer)
{
    for (int i = 0; i < MESSAGES; i++)
        if (i % 2 == rank)
            MPI_Send(next(buffer), 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(next(buffer), 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void allreduce(double *buffer)
{
    for (int i = 0; i < MESSAGES; i++) {
        double *pair = next(buffer);
        MPI_Allreduce(pair, pair + 1, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *work, void (*batch)(double *), const char *scene, double *buffer)
{
    double seconds[batches];
    for (int i = 0; i < batches; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        batch(buffer);
        seconds[i] = MPI_Wtime() - start;
    }
    qsort(seconds, batches, sizeof *seconds, ascending);
    if (rank == 0)
        printf("%s, %s\t%.1f\n", work, scene, seconds[batches / 2] * 1e9 / MESSAGES);
}

static void *allocate_small(void *unused)
{
    return unused ?: calloc(64, sizeof(double));
}

static double *buffer_for(const char *scene, double *stack)
{
    static double data[2], *large;
    void *in_arena = NULL;
    pthread_t thread;
    moves = strstr(scene, "moving");
    if (moves || strstr(scene, "large"))
        return large = large ?: memset(malloc(LARGE * sizeof *large), 0, LARGE / 16);
    if (!strstr(scene, "arena"))
        return strstr(scene, "stack")    ? stack
               : strstr(scene, "static") ? data
                                         : allocate_small(NULL);
    MUST(pthread_create(&thread, NULL, allocate_small, NULL) ?: pthread_join(thread, &in_arena));
    return in_arena;
}

static void *keep_busy(void *activity)
{
    size_t free_bytes, all_bytes;
    enter_context();
    __typeof__(&cuMemGetInfo) poll = strcmp(activity, "+polls") == 0 ? DRIVER(cuMemGetInfo) : NULL;
    CUfunction kernel = load_kernel("idle");
    for (; !scene_is_over; thread_is_busy = true)
        for (int i = 0; i < 16; i++)
            MUST(poll ? poll(&free_bytes, &all_bytes) : launch(kernel, 1));
    MUST(wait_for_device());
    return NULL;
}

static void play(char *scene)
{
    double stack[2] = {0}, *buffer = buffer_for(scene, stack);
    char *activity = strchr(scene, '+');
    pthread_t thread = {0};
    scene_is_over = thread_is_busy = false;
    MUST(activity && pthread_create(&thread, NULL, keep_busy, activity));
    while (activity && !thread_is_busy)
        ;
    measure("latency", latency, scene, buffer);
    measure("allreduce", allreduce, scene, buffer);
    scene_is_over = true;
    MUST(activity && pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
    int count;
    MUST(argc < 3 || (batches = (int)strtol(argv[1], NULL, 10)) < 1);
    bool starts = strcmp(argv[2], "unstarted") != 0;
    if (starts) {
        MUST(DRIVER(cuInit)(0));
        enter_context();
    }
    MUST(MPI_Init(&argc, &argv) ?: MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    for (int i = 2; i < argc; i++)
        play(argv[i]);
    MUST(!starts && DRIVER(cuDeviceGetCount)(&count) != CUDA_ERROR_NOT_INITIALIZED);
    return MPI_Finalize();
}
