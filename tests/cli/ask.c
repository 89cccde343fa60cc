/* A program that asks its GPU the same thing in a loop: ask STEP...
 *
 * A number sets how often each later step asks; the default is 100. The tests find the lines that
 * ask by their comments. */
#include "fake.h"

#include <cuda_runtime_api.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEP static __attribute__((noinline)) void

/* The symbol of runtime 12, whichever version the headers have. */
int get_properties(struct fake_properties *out, int device) __asm__("cudaGetDeviceProperties_v2");

static long times = 100;
static volatile int sink;

STEP launch(void)
{
    struct fake_properties properties;
    for (long i = 0; i < times; i++)
        sink = get_properties(&properties, 1); /* site: launch */
}

static inline __attribute__((always_inline)) int read_clock(void)
{
    int clock = 0;
    sink = cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, 0); /* site: inlined */
    return clock;
}

/* Named like one of the runtime's functions. */
STEP cudaCountProcessors(void)
{
    int count;
    for (long i = 0; i < times; i++)
        sink = cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0); /* site: count */
}

STEP tick(void)
{
    for (long i = 0; i < times; i++)
        sink = read_clock();
}

/* As a real runtime does when it starts. */
STEP ask_everything(void)
{
    for (int attribute = 1, value; attribute <= 110; attribute++)
        sink = cudaDeviceGetAttribute(&value, attribute, 0);
}

/* Each call has a stack of its own, and is among its device's first, which are all sampled. */
STEP branch(int depth)
{
    static int calls, clock;
    if (depth) {
        branch(depth - 1);
        branch(depth - 1);
    }
    sink =
        depth ? 0 : cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, calls++ % fake_devices());
}

STEP ask_everywhere(void)
{
    branch(13);
}

static void *launch_in_thread(void *unused)
{
    launch();
    return unused;
}

STEP threads(void)
{
    pthread_t pool[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&pool[i], NULL, launch_in_thread, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(pool[i], NULL);
}

/* The child goes on with the steps first, then the parent. */
STEP split(void)
{
    if (fork() > 0)
        wait(NULL);
}

STEP serve(void)
{
    puts("ready");
    fflush(stdout);
    pause();
}

static void *serve_after(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    serve();
    return NULL;
}

STEP serve_without_main_thread(void)
{
    static pthread_t main_thread, server;
    main_thread = pthread_self();
    pthread_create(&server, NULL, serve_after, &main_thread);
    pthread_exit(NULL);
}

static void *hand_over(void *unused)
{
    pthread_t next;
    pthread_detach(pthread_self());
    usleep(1000);
    pthread_create(&next, NULL, hand_over, NULL);
    return unused;
}

/* Each thread ends in about the time that it takes to read the list of mappings. */
STEP serve_in_relay(void)
{
    for (int i = 0; i < 2000; i++)
        (void)mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    hand_over(NULL);
    puts("ready");
    fflush(stdout);
    pthread_exit(NULL);
}

STEP wait_for_input(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
}

STEP change_clock(void)
{
    fake_set(0, FAKE_CLOCK, 1234);
}

STEP change_count(void)
{
    fake_set(0, FAKE_MULTIPROCESSORS, 77);
}

STEP clear_environment(void)
{
    clearenv();
}

STEP become_nobody(void)
{
    if (setuid(65534) != 0)
        abort();
}

/* The first time no descriptor is left, and the second time they are back. */
STEP toggle_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_cur ? 0 : limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

STEP quit(void)
{
    _exit(0);
}

STEP catch_crash(void)
{
    signal(SIGSEGV, _exit);
}

/* Any system call but exit_group kills the process. */
STEP enter_sandbox(void)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) != 0)
        abort();
}

STEP crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    raise(SIGSEGV);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {{"properties", launch},
                 {"count", cudaCountProcessors},
                 {"clock", tick},
                 {"threads", threads},
                 {"fork", split},
                 {"serve", serve},
                 {"serve-without-main", serve_without_main_thread},
                 {"serve-in-relay", serve_in_relay},
                 {"wait", wait_for_input},
                 {"everywhere", ask_everywhere},
                 {"every-attribute", ask_everything},
                 {"clear-environment", clear_environment},
                 {"setuid", become_nobody},
                 {"descriptors", toggle_descriptors},
                 {"_exit", quit},
                 {"crash", crash},
                 {"catch", catch_crash},
                 {"sandbox", enter_sandbox},
                 {"change-clock", change_clock},
                 {"change-count", change_count}};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "exec") == 0)
            execvp(argv[i + 1], argv + i + 1);
        long number = strtol(argv[i], NULL, 10);
        times = number ? number : times;
        for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
            if (strcmp(argv[i], steps[step].name) == 0)
                steps[step].run();
    }
    return 0;
}
