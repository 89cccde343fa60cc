/* Libraries without lines, in the layers of an MPI program. LAYER chooses one: 0 is MPI, 1 the
 * application's library, 2 a module like UCX's, and 3 the program. */
#include <dlfcn.h>

int cuInit(unsigned flags);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int check_buffer(void), MPI_Allreduce(void), PMPI_Allreduce(void), compute_forces(void);

#if LAYER == 0
int check_buffer(void)
{
    int value;
    return cuInit(0) + cuDeviceGetAttribute(&value, 13, 0) + cuDeviceGetAttribute(&value, 13, 0);
}

int PMPI_Allreduce(void)
{
    return check_buffer() != 0;
}
#pragma weak MPI_Allreduce = PMPI_Allreduce
#elif LAYER == 1
int compute_forces(void)
{
    return MPI_Allreduce() + MPI_Allreduce();
}
#elif LAYER == 2
__attribute__((constructor)) static void start_driver(void)
{
    cuInit(0);
}
#else
int main(int argc, char **argv)
{
    if (argc > 1)
        return !dlopen(argv[1], RTLD_NOW);
    return compute_forces(); /* site: program */
}
#endif
