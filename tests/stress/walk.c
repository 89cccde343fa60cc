/* walk TRACE SEED STEPS THREADS [AGE_MS]: takes random steps, and writes what it saw into TRACE.
 *
 * In each round the threads walk at once, and between rounds the machine changes. Live values
 * change only if AGE_MS is given, and the walk then waits for that long. */
#include "walk.h"
#include "vendor_api.h"

#include <err.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const libraries[] = {"libwalk-13.so", "libwalk-11.0.so", "libcudart-copy.so.12",
                                        "libcudart-plain.so", "libcudart-emulated.so"};
enum { MAX_THREADS = sizeof libraries / sizeof *libraries };

static void *walk(void *walker)
{
    for (int i = 0; i < STEPS_IN_A_ROUND; i++)
        take_step(walker);
    return NULL;
}

static void start_or_stop_vendors(uint64_t *random)
{
    for (int i = draw(random, 4); i > 0; i--)
        nvmlShutdown();
    if (draw(random, 2))
        cnrtDestroy();
    if (draw(random, 2))
        nvmlInit_v2();
    if (draw(random, 2))
        cnrtInit(0);
}

static void change_live_values(uint64_t *random)
{
    for (int device = 0; device < BUSY_DEVICES; device++) {
        int key = ONE_OF(random, int, FAKE_CLOCK, FAKE_BUS, FAKE_FILLER, 250);
        fake_set(device, key, draw(random, 256));
    }
    static const char *const failing[] = {"attribute13", "cuDeviceGetName",
                                          "cudaGetDeviceProperties"};
    for (size_t i = 0; i < sizeof failing / sizeof *failing; i++)
        fake_fail(failing[i], 999, draw(random, 8) ? 0 : INT_MAX);
}

int main(int argc, char **argv)
{
    FILE *trace = argc >= 5 ? fopen(argv[1], "w") : NULL;
    long threads = trace ? strtol(argv[4], NULL, 10) : 0;
    if (threads < 1 || threads > MAX_THREADS)
        errx(2, "usage: walk TRACE SEED STEPS THREADS [AGE_MS], with 1 to %d threads", MAX_THREADS);
    uint64_t random = strtoull(argv[2], NULL, 10);
    struct walker *walkers = mmap(NULL, threads * sizeof *walkers, PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < threads; i++) {
        walkers[i].random = draw(&random, INT_MAX);
        walkers[i].library = libraries[i];
    }
    fake_set(MPS_DEVICE, FAKE_MPS, 1);
    cudaGetDeviceCount(&(int){0}); /* or threads would race to start the driver */

    for (long left = strtol(argv[3], NULL, 10); left > 0; left -= threads * STEPS_IN_A_ROUND) {
        start_or_stop_vendors(&random);
        if (argc > 5) {
            change_live_values(&random);
            usleep(strtol(argv[5], NULL, 10) * 1000);
        }
        pthread_t others[MAX_THREADS];
        for (int i = 1; i < threads; i++)
            if (pthread_create(&others[i], NULL, walk, &walkers[i]))
                errx(2, "no thread");
        walk(&walkers[0]);
        for (int i = 0; i < threads; i++) {
            if (i > 0)
                pthread_join(others[i], NULL);
            fprintf(trace, "thread %d, %ld steps left\n%s", i, left, walkers[i].trace);
            walkers[i].length = 0;
        }
    }
    for (int i = 0; i < threads; i++)
        release_memory(&walkers[i]);
    return fclose(trace) != 0;
}
