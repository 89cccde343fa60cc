/* The steps that query from threads in unusual states. */
#include "loader.h"
#include "query.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

static struct replies replies;

static void say_fate(pthread_t thread)
{
    void *result;
    int code = pthread_join(thread, &result);
    say(code, "%s", result == PTHREAD_CANCELED ? "cancelled" : "returned");
}

/* Cancels a thread inside the real function that is the word. */
STEP(cancel_inside)
{
    fake_block(step->word);
    pthread_t thread = start_thread(query_all, &replies);
    fake_await_blocked(step->word);
    pthread_cancel(thread);
    say_fate(thread);
    fake_release(step->word);
}

static void *query_cancelled(void *into)
{
    pthread_cancel(pthread_self());
    return query_all(into);
}

/* The real functions are no cancellation points, so this thread must get its answers. */
STEP(cancel_pending)
{
    say_fate(start_thread(query_cancelled, &replies));
    say_replies(&replies);
}

static void query_into_replies(void)
{
    query_all(&replies);
}

/* On a fiber of so many KB, above a guard. */
STEP(small_stack)
{
    enum { GUARD = 65536 };
    size_t size = (size_t)step->n[0] << 10;
    char *memory = mmap(NULL, GUARD + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + GUARD, size, PROT_READ | PROT_WRITE);
    ucontext_t here, fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = memory + GUARD, .ss_size = size};
    fiber.uc_link = &here;
    makecontext(&fiber, query_into_replies, 0);
    swapcontext(&here, &fiber);
    say_replies(&replies);
}

static pthread_key_t key;

/* Asks to be run again, as often as libc allows. */
static void query_at_thread_exit(void *into)
{
    query_all(into);
    pthread_setspecific(key, into);
}

static void *set_key(void *value)
{
    pthread_setspecific(key, value);
    return NULL;
}

STEP(in_thread_destructor)
{
    pthread_key_create(&key, query_at_thread_exit);
    pthread_join(start_thread(set_key, &replies), NULL);
    say_replies(&replies);
}

static int run_once(struct dl_phdr_info *info __attribute__((unused)),
                    size_t size __attribute__((unused)), void *steps)
{
    run_steps(steps);
    return 1;
}

STEP(in_phdr_callback)
{
    dl_iterate_phdr(run_once, (void *)take_rest(step));
}

/* This thread's shortest sleep lasts 0.1 s from here on, as on a machine that is overloaded. */
STEP(oversleep)
{
    prctl(PR_SET_TIMERSLACK, 100000000);
}

static volatile sig_atomic_t interruptions;

static void query_in_handler(int number __attribute__((unused)))
{
    query_all(&replies); // NOLINT(bugprone-signal-handler): the fakes take no lock
    interruptions++;
}

/* Queries until so many signal handlers have interrupted that, and queried too. */
STEP(interrupted)
{
    signal(SIGALRM, query_in_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (interruptions < step->n[0])
        query_all(out());
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    say_replies(&replies);
}

static void *query_for_ever(void *driver)
{
    for (struct replies own; dlsym(driver, "cuDeviceGetName"); usleep(1))
        query_all(&own);
    return NULL;
}

/* So many threads look up and query until the process ends. */
STEP(busy)
{
    for (int i = 0; i < step->n[0]; i++)
        start_thread(query_for_ever, dlopen("libcuda.so.1", RTLD_NOW));
}

static void *reopen_for_ever(void *library)
{
    while (dlclose(dlopen(library, RTLD_NOW)) == 0)
        ;
    return NULL;
}

/* A thread opens and closes the program's own handle until the process ends. */
STEP(busy_closing)
{
    start_thread(reopen_for_ever, NULL);
}

static void *close_library(void *handle)
{
    dlclose(handle);
    return NULL;
}

/* Asks while the library's destructor, which must ask for the properties, is held up. */
STEP(names_while_closing)
{
    fake_block("cudaGetDeviceProperties");
    pthread_t closer = start_thread(close_library, handle_of(step->word));
    fake_await_blocked("cudaGetDeviceProperties");
    int code = 0;
    for (int i = 0; i < 20; i++)
        code |= cuDeviceGetName(out(), sizeof((struct replies *)0)->name, 1);
    fake_release("cudaGetDeviceProperties");
    pthread_join(closer, NULL);
    say_text(code);
}
