/* crowd SECONDS: 64 threads query every device while its values change, and check each answer.
 *
 * Run it with a maximum age of 1 ms. It prints its calls, and by how much its memory grew. */
#include "vendor_api.h"
#include "walk.h"

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 64, MAX_AGE_NS = 1000000, GENERATION_NS = 200000, GENERATIONS = 1 << 20 };
enum { FIRST_VALUE = 100000000, PER_GENERATION = 100, WRITTEN = 780, UNTOUCHED = 0x77 };

/* Relaxed throughout, or the test would order the threads and hide races from ThreadSanitizer. */
#define LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define STORE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

static _Atomic int64_t replaced_at[GENERATIONS]; /* when no device had this generation any more */
static atomic_bool over;
static pthread_barrier_t warmed_up;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* A value names its generation and its device. The sign changes the length of the name. */
static void set_values(int generation)
{
    for (int device = 0; device < fake_devices(); device++) {
        int value = FIRST_VALUE + generation * PER_GENERATION + device;
        fake_set(device, FAKE_CLOCK, value);
        fake_set(device, FAKE_MEMORY_CLOCK, value);
        fake_set(device, FAKE_MODEL, generation % 2 ? -value : value);
        fake_set(device, FAKE_FILLER, generation % 256);
    }
}

/* The askers take turns at this: a thread of its own would starve among so many. */
static void change_values_if_due(void)
{
    static atomic_flag busy;
    static atomic_int current = 1;
    if (atomic_flag_test_and_set_explicit(&busy, memory_order_relaxed))
        return;
    int old = LOAD(current);
    if (old + 1 < GENERATIONS && now() > LOAD(replaced_at[old - 1]) + GENERATION_NS) {
        set_values(old + 1);
        STORE(replaced_at[old], now());
        STORE(current, old + 1);
        if (old % 100 == 0 && (nvmlInit_v2() || nvmlShutdown())) /* forgets every answer */
            errx(1, "NVML failed");
    }
    atomic_flag_clear_explicit(&busy, memory_order_relaxed);
}

struct asking {
    int device;
    int64_t began;
};

#define REQUIRE(condition) \
    if (!(condition))      \
    errx(1, "device %d: not true: %s", asking.device, #condition)

static void check_value(struct asking asking, const char *what, long value)
{
    long generation = (value - FIRST_VALUE) / PER_GENERATION;
    REQUIRE(generation > 0 && generation < GENERATIONS && value % PER_GENERATION == asking.device);
    int64_t replaced = LOAD(replaced_at[generation]);
    if (replaced && asking.began - replaced > MAX_AGE_NS)
        errx(1, "%s was replaced %lld ns before", what, (long long)(asking.began - replaced));
}

static void check_name(struct asking asking, const char *name)
{
    char *end;
    REQUIRE(strncmp(name, "Fake GPU ", 9) == 0);
    check_value(asking, "the name", labs(strtol(name + 9, &end, 10)));
    REQUIRE(*end == '\0');
}

static void ask_properties(struct asking asking)
{
    struct fake_properties properties;
    memset(&properties, UNTOUCHED, sizeof properties);
    REQUIRE(cudaGetDeviceProperties_v2(&properties, asking.device) == 0);
    REQUIRE(fake_is_whole(&properties, WRITTEN) && ((char *)&properties)[WRITTEN] == UNTOUCHED);
    check_name(asking, properties.name);
    check_value(asking, "the struct's clock", properties.clock);
    check_value(asking, "the struct's memory clock", properties.memory_clock);
}

static void ask_driver(struct asking asking)
{
    int value;
    char name[64];
    struct old_properties properties;
    REQUIRE(cuDeviceGetAttribute(&value, FAKE_CLOCK, asking.device) == 0);
    check_value(asking, "the clock", value);
    REQUIRE(cuDeviceGetAttribute(&value, 1, asking.device) == 0);
    REQUIRE(value == fake_get(asking.device, 1));
    REQUIRE(cuDeviceGetName(name, sizeof name, asking.device) == 0);
    check_name(asking, name);
    REQUIRE(cuDeviceGetProperties(&properties, asking.device) == 0);
    check_value(asking, "the old struct's clock", properties.clock);
}

static void visit(int device)
{
    struct asking asking = {device, now()};
    int current;
    ask_properties(asking);
    ask_driver(asking);
    REQUIRE(cudaSetDevice(device) == 0 && cudaGetDevice(&current) == 0 && current == device);
    change_values_if_due();
}

static void *ask_until_over(void *argument)
{
    long *visits = argument;
    uint64_t random = (uintptr_t)argument;
    for (; *visits < 2L * fake_devices(); ++*visits)
        visit((int)*visits % fake_devices());
    pthread_barrier_wait(&warmed_up);
    for (; !LOAD(over); ++*visits) /* half of the visits fight over two devices */
        visit(draw(&random, draw(&random, 2) ? 2 : fake_devices()));
    return NULL;
}

static long writable_kb(void)
{
    char line[256];
    long size = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmData:", 7) == 0)
            size = strtol(line + 7, NULL, 10);
    if (size < 0 || fclose(status))
        errx(2, "cannot read the size of the process");
    return size;
}

int main(int argc, char **argv)
{
    if (argc != 2 || fake_devices() > PER_GENERATION)
        errx(2, "usage: crowd SECONDS, with at most %d devices", PER_GENERATION);
    pthread_t threads[THREADS];
    static long visits[THREADS];
    set_values(1);
    pthread_barrier_init(&warmed_up, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, ask_until_over, &visits[i]))
            errx(2, "no thread");
    pthread_barrier_wait(&warmed_up);
    long before = writable_kb();
    sleep(strtol(argv[1], NULL, 10));
    long growth = writable_kb() - before, total = 0;
    STORE(over, true);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        total += visits[i];
    }
    printf("%ld visits, %ld KiB of growth\n", total, growth);
}
