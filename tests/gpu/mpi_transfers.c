/* Two ranks send from each kind of buffer into each kind, and check the data. */
#include "buffers.h"
#include "device.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { STACK = RESERVED, KINDS }; /* those that hold data, and then the stack */

static unsigned char data[HEAP_SIZE], received[HEAP_SIZE];
static unsigned transfers;

static void copy(void *to, const void *from, size_t size)
{
    MUST(DRIVER(cuMemcpy)((CUdeviceptr)to, (CUdeviceptr)from, size) ?: wait_for_device());
}

static void transfer(int rank, void *buffer, size_t size)
{
    transfers++;
    for (size_t i = 0; i < size; i++)
        data[i] = i * 7 + transfers;
    if (rank == 0) {
        copy(buffer, data, size);
        MUST(MPI_Send(buffer, size, MPI_BYTE, 1, 0, MPI_COMM_WORLD));
    } else {
        MUST(MPI_Recv(buffer, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        copy(received, buffer, size);
        MUST(memcmp(received, data, size));
    }
}

static void transfer_all(int rank, void *const *buffers)
{
    for (int from = 0; from < KINDS; from++)
        for (int to = 0; to < KINDS; to++)
            for (size_t size = 8; size <= HEAP_SIZE / 2; size *= 64)
                transfer(rank, buffers[rank == 0 ? from : to], size);
}

int main(int argc, char **argv)
{
    int rank;
    char stack[HEAP_SIZE];
    void *buffers[KINDS] = {[STACK] = stack};
    MUST(DRIVER(cuInit)(0));
    enter_context();
    MUST(MPI_Init(&argc, &argv) ?: MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    for (int kind = 0; kind < STACK; kind++)
        buffers[kind] = make_buffer(kind);
    transfer_all(rank, buffers);

    MUST(DRIVER(cuMemHostRegister)(buffers[HEAP], HEAP_SIZE, 0));
    transfer_all(rank, buffers);
    if (rank == 1)
        printf("All %u transfers arrived whole\n", transfers);
    return MPI_Finalize();
}
