/* starts_smi small-stack|often|forked: starts ./nvidia-smi so. With HAS_JIT it could register
 * frames. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *start(void *unused)
{
    if (system("./nvidia-smi nvml") != 0) // NOLINT(cert-env33-c)
        abort();
    return unused;
}

static long pages(void)
{
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!fgets(text, sizeof text, file) || fclose(file) != 0)
        abort();
    return strtol(text, NULL, 10);
}

static int start_often(void)
{
    long first = 0;
    for (int i = 0; i < 30; i++) {
        start(NULL);
        first = i == 3 ? pages() : first;
    }
    return pages() != first;
}

#ifdef HAS_JIT
void __register_frame(void *frames);          // NOLINT: libgcc's name
int __backtrace(void **addresses, int limit); // NOLINT: glibc's other name for it
int cuInit(unsigned flags);
void (*volatile jit)(void *) = __register_frame;
static int is_child;

/* As if another thread had been unwinding at the fork. */
int backtrace(void **addresses, int limit)
{
    while (is_child)
        pause();
    return __backtrace(addresses, limit);
}

static int start_forked(void)
{
    int status;
    if (fork() == 0) {
        is_child = 1;
        alarm(5);
        cuInit(0);
        execl("./nvidia-smi", "nvidia-smi", "nvml", NULL);
    }
    return wait(&status) < 0 || status != 0;
}
#endif

int main(int argc, char **argv)
{
#ifdef HAS_JIT
    return start_forked();
#endif
    if (argc > 1 && strcmp(argv[1], "often") == 0)
        return start_often();
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    return pthread_create(&thread, &small, start, NULL) || pthread_join(thread, NULL);
}
