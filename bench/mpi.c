/* Times 8-byte messages between two ranks. Rank 0 prints a line "WORK, BUFFER<tab>NS" for each.
 * An argument sets the number of batches, of which the median counts. */
#include "buffers.h"
#include "device.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WINDOW = 64, MESSAGES = 12 * WINDOW };

static int rank, batches = 15;

/* Each of these does MESSAGES of what it is named after. */
static void latency(double *buffer)
{
    for (int i = 0; i < MESSAGES; i++)
        if (i % 2 == rank)
            MPI_Send(buffer, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(buffer, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void streamed(double *buffer)
{
    MPI_Request requests[WINDOW];
    for (int sent = 0; sent < MESSAGES; sent += WINDOW) {
        for (int i = 0; i < WINDOW; i++)
            if (rank == 0)
                MPI_Isend(buffer + i, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, &requests[i]);
            else
                MPI_Irecv(buffer + i, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
        if (rank == 0)
            MPI_Recv(buffer, 1, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Send(buffer, 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
    }
}

static void allreduce(double *buffer)
{
    for (int i = 0; i < MESSAGES; i++)
        MPI_Allreduce(buffer, buffer + 1, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *work, void (*batch)(double *), const char *kind, double *buffer)
{
    double seconds[batches];
    buffer[0] = 0;
    for (int i = 0; i < batches; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        batch(buffer);
        seconds[i] = MPI_Wtime() - start;
    }
    qsort(seconds, batches, sizeof *seconds, ascending);
    if (rank == 0)
        printf("%s, %s\t%.1f\n", work, kind, seconds[batches / 2] * 1e9 / MESSAGES);
}

int main(int argc, char **argv)
{
    MUST(DRIVER(cuInit)(0));
    enter_context();
    MUST(MPI_Init(&argc, &argv) ?: MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    if (argc > 1 && (batches = (int)strtol(argv[1], NULL, 10)) < 1)
        return 2;
    double stack[WINDOW] = {0}, *buffers[] = {make_buffer(HEAP), stack, make_buffer(MAPPED)};
    const char *kinds[] = {"heap", "stack", "mapped"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        measure("latency", latency, kinds[i], buffers[i]);
        measure("one of 64 streamed", streamed, kinds[i], buffers[i]);
        measure("allreduce", allreduce, kinds[i], buffers[i]);
    }
    return MPI_Finalize();
}
