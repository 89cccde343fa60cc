/* Calls NVML's getters on 8 devices from 64 threads at once: monitor KEYS GETTER...
 * Each is given a device and a key, and no output: so it refuses. */
#include <dlfcn.h>
#include <nvml.h>
#include <pthread.h>
#include <stdlib.h>

enum { DEVICES = 8, THREADS = 64 };

static nvmlDevice_t devices[DEVICES];
static long keys;
static pthread_barrier_t all_done;

static void *ask_all(void *names)
{
    for (char **name = names; *name; name++) {
        int (*getter)(nvmlDevice_t, long, long, long, long, long, long, long) =
            dlsym(RTLD_DEFAULT, *name);
        for (int i = 0; i < DEVICES * keys; i++)
            getter(devices[i % DEVICES], i / DEVICES, 0, 0, 0, 0, 0, 0);
    }
    pthread_barrier_wait(&all_done);
    return NULL;
}

int main(int argc, char **argv)
{
    keys = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    int failed = !keys || nvmlInit();
    for (int i = 0; i < DEVICES; i++)
        failed |= (int)nvmlDeviceGetHandleByIndex(i, &devices[i]);
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_done, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, ask_all, argv + 2);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return failed;
}
