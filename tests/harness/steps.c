/* The interpreter of `ask`, and the steps that repeat, load, fork and end. */
#include "steps.h"

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static _Thread_local struct {
    _Alignas(16) char buffer[16384];
    char step[300];
    bool null;
    int i, pattern;
    FILE *output;
} self;

static void *module; /* where steps are looked for first */
static const char *exit_steps, *destructor_steps;

void *out(void)
{
    return self.null ? NULL : self.buffer;
}

void say(int code, const char *format, ...)
{
    int error = errno;
    FILE *output = self.output ?: stdout;
    fprintf(output, "%s -> %d ", self.step, code);
    va_list arguments;
    va_start(arguments, format);
    if (code == 0)
        vfprintf(output, format, arguments);
    va_end(arguments);
    fprintf(output, " | %d, %08x\n", error, fake_checksum(self.buffer, sizeof self.buffer));
}

void say_code(int code)
{
    say(code, "ok");
}

void say_number(int code)
{
    int number;
    memcpy(&number, self.buffer, sizeof number);
    say(code, "%d", number);
}

void say_text(int code)
{
    say(code, "%.60s", self.buffer);
}

static void *open_library(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        errx(2, "%s", dlerror());
    return handle;
}

void *symbol_of(const char *library, const char *name)
{
    void *symbol = dlsym(open_library(library), name);
    if (!symbol)
        errx(2, "%s", dlerror());
    return symbol;
}

const char *take_rest(struct step *step)
{
    const char *rest = step->rest;
    step->rest = "";
    return rest;
}

/* A step's arguments end at ";", or at a word after the first that is no number. */
static const char *parse_arguments(const char *text, struct step *step, bool takes_word)
{
    int count = 0, length;
    for (char word[256]; count < 4 && sscanf(text, " %255[^ ;]%n", word, &length) == 1;) {
        char *end;
        long number = strtol(word, &end, 0);
        if (strcmp(word, "i") == 0)
            step->n[count++] = self.i;
        else if (!*end)
            step->n[count++] = (int)number;
        else if (takes_word && !*step->word)
            memcpy(step->word, word, sizeof word);
        else
            break;
        text += length;
    }
    return text;
}

static void (*find_step(const char *name))(struct step *)
{
    char symbol[300];
    snprintf(symbol, sizeof symbol, "step_%s", name);
    return (module ? dlsym(module, symbol) : NULL) ?: dlsym(RTLD_DEFAULT, symbol);
}

void run_steps(const char *steps)
{
    char name[256], next[256];
    for (int length; sscanf(steps += strspn(steps, " ;"), "%255[^ ;]%n", name, &length) == 1;) {
        struct step step = {0};
        const char *text = steps + length;
        text = parse_arguments(text, &step, false);
        if (sscanf(text, " %255[^ ;]", next) == 1 && !find_step(next))
            text = parse_arguments(steps + length, &step, true);
        step.rest = text;
        void (*function)(struct step *) = find_step(name);
        if (!function)
            errx(2, "no step %s", name);
        snprintf(self.step, sizeof self.step, "%.*s", (int)(text - steps), steps);
        memset(self.buffer, ++self.pattern, sizeof self.buffer);
        errno = 1000 + self.pattern;
        function(&step);
        steps = step.rest;
    }
}

STEP(repeat)
{
    const char *rest = take_rest(step);
    for (int i = 0; i < step->n[0]; i++)
        run_steps(rest);
}

/* Counts i from 0 up to the first argument. */
STEP(each)
{
    const char *rest = take_rest(step);
    for (self.i = 0; self.i < step->n[0]; self.i++)
        run_steps(rest);
}

STEP(null)
{
    self.null = true;
    run_steps(take_rest(step));
    self.null = false;
}

static struct worker {
    pthread_t thread;
    const char *steps;
    char *said;
} workers[256];
static int started;

static void *work(void *argument)
{
    struct worker *worker = argument;
    size_t size;
    self.i = (int)(worker - workers);
    self.output = open_memstream(&worker->said, &size);
    run_steps(worker->steps);
    fclose(self.output);
    return NULL;
}

STEP(background)
{
    struct worker *worker = &workers[started++];
    worker->steps = take_rest(step);
    if (pthread_create(&worker->thread, NULL, work, worker))
        errx(2, "no thread");
}

/* Waits for the threads, and prints what each said, in a fixed order. */
STEP(join)
{
    for (int i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        fputs(workers[i].said, stdout);
        free(workers[i].said);
    }
    started = 0;
}

STEP(threads)
{
    const char *rest = take_rest(step);
    for (int i = 0; i < step->n[0]; i++)
        step_background(&(struct step){.rest = rest});
    step_join(step);
}

static void run_in_child(struct step *step, pid_t (*make_child)(void))
{
    const char *rest = take_rest(step);
    fflush(stdout);
    if (make_child() == 0) {
        run_steps(rest);
        fflush(stdout);
        _exit(0);
    }
    int status;
    if (wait(&status) < 0 || status)
        errx(2, "the child failed");
}

STEP(fork)
{
    run_in_child(step, fork);
}

static pid_t bare_clone(void)
{
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L);
}

/* No fork handler runs. */
STEP(clone)
{
    run_in_child(step, bare_clone);
}

static void run_exit_steps(void)
{
    run_steps(exit_steps);
}

STEP(at_exit)
{
    exit_steps = take_rest(step);
    atexit(run_exit_steps);
}

STEP(in_destructor)
{
    destructor_steps = take_rest(step);
}

__attribute__((destructor)) static void run_destructor_steps(void)
{
    run_steps(destructor_steps ?: "");
}

/* Loads a module of steps as Python loads an extension. */
STEP(load)
{
    module = open_library(step->word);
}

STEP(unload)
{
    dlclose(module);
    module = NULL;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        run_steps(argv[i]);
}
