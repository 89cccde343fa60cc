/* The simulated machine: its devices, their values, and the time that asking takes. */
#include "inside.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int devices = 4;
static bool slow;
/* Each value is kept XORed with its default, so that untouched memory means "default". */
static atomic_int changes[FAKE_MAX_DEVICES][FAKE_KEYS];

__attribute__((constructor)) static void read_environment(void)
{
    const char *count = getenv("FAKE_DEVICES"), *latency = getenv("FAKE_LATENCY");
    if (count)
        devices = (int)strtol(count, NULL, 10);
    if (devices > FAKE_MAX_DEVICES)
        devices = FAKE_MAX_DEVICES;
    slow = latency && strcmp(latency, "1") == 0;
}

int fake_devices(void)
{
    return devices;
}

static int default_value(int device, int key)
{
    switch (key) {
    case FAKE_CLOCK:
        return 1980000 + device;
    case FAKE_MEMORY_CLOCK:
        return 2619000 + device;
    case FAKE_MULTIPROCESSORS:
        return 132 + device;
    case FAKE_BUS:
    case FAKE_MODEL:
        return device;
    case FAKE_TIMEOUT:
    case FAKE_COMPUTE_MODE:
    case FAKE_PAGEABLE_ACCESS:
    case FAKE_MPS:
    case FAKE_FILLER:
    case FAKE_HOLE:
    case FAKE_UNKNOWN_POINTERS:
        return 0;
    default:
        return key * 10000 + device;
    }
}

int fake_get(int device, int key)
{
    return changes[device][key] ^ default_value(device, key);
}

void fake_set(int device, int key, int value)
{
    changes[device][key] = value ^ default_value(device, key);
}

void fake_name(int device, char *out, size_t size)
{
    snprintf(out, size, "Fake GPU %d", fake_get(device, FAKE_MODEL));
}

uint32_t fake_checksum(const void *bytes, size_t size)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < size; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        sum = (sum ^ sum >> 29 ^ word) * 0x9e3779b97f4a7c15;
    }
    return sum >> 32;
}

bool fake_is_whole(const struct fake_properties *properties, size_t written)
{
    uint32_t sum = fake_checksum(properties, written - sizeof sum);
    return memcmp((const char *)properties + written - sizeof sum, &sum, sizeof sum) == 0;
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void spin_until(int64_t end)
{
    for (int64_t left; (left = end - now()) > 0;)
        if (left > MS)
            sched_yield();
}

void fake_spend(long ns)
{
    if (slow)
        spin_until(now() + ns);
}

void fake_spend_in_turn(long ns)
{
    static _Atomic int64_t busy_until;
    if (!slow)
        return;
    int64_t start = now(), queue = busy_until, end;
    do
        end = (queue > start ? queue : start) + ns;
    while (!atomic_compare_exchange_weak(&busy_until, &queue, end));
    spin_until(end);
}

void *fake_map_elsewhere(void *wanted, size_t size)
{
    return mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int gpu = -1;

static void sleep_ms(int ms)
{
    if (slow)
        usleep(ms * 1000);
}

/* Whoever can lock the file for itself is alone. Others wait for it, as they do in the kernel. */
void fake_open_gpu(void)
{
    const char *path = getenv("FAKE_GPU");
    if (!path) {
        fake_spend(150L * MS);
        return;
    }
    gpu = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (flock(gpu, LOCK_EX | LOCK_NB) == 0)
        sleep_ms(88);
    flock(gpu, LOCK_SH);
    struct flock turn = {.l_type = F_WRLCK}; /* a lock of another kind: warm starts take turns */
    fcntl(gpu, F_SETLKW, &turn);
    sleep_ms(12);
    turn.l_type = F_UNLCK;
    fcntl(gpu, F_SETLK, &turn);
}

void fake_close_gpu(void)
{
    if (gpu >= 0 && flock(gpu, LOCK_EX | LOCK_NB) == 0)
        sleep_ms(45);
}
