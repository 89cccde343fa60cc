/* The calls that start a program. If its environment lacks what the run needs, the call is made
 * with one that has it. A child of vfork may make them, so they take no lock and leave no trace. */
#include "base/sanitizer.h"
#include "common/names.h"
#include "environment.h"
#include "profile.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum form { HAS_ENVIRONMENT, EXECV, EXECVP, EXECL, EXECLP, EXECLE, SHELL };

static const struct {
    char name[13];
    uint8_t form, environment_at;
} starters[STARTERS] = {
    {"execve", HAS_ENVIRONMENT, 2},
    {"execvpe", HAS_ENVIRONMENT, 2},
    {"fexecve", HAS_ENVIRONMENT, 2},
    {"execveat", HAS_ENVIRONMENT, 3},
    {"posix_spawn", HAS_ENVIRONMENT, 5},
    {"posix_spawnp", HAS_ENVIRONMENT, 5},
    {"execv", EXECV},
    {"execvp", EXECVP},
    {"execl", EXECL},
    {"execlp", EXECLP},
    {"execle", EXECLE},
    {"system", SHELL},
    {"popen", SHELL},
};

unsigned profile_starter_named(const char *name)
{
    unsigned starter = 0;
    while (starter < STARTERS && !names_are_equal(starters[starter].name, name))
        starter++;
    return starter;
}

struct call {
    void *function;
    word arguments[ARGUMENT_LIMIT];
    unsigned environment_at;
};

static word call_with_environment(char **environment, char **additions, void *argument)
{
    struct call *call = argument;
    call->arguments[call->environment_at] = (word)environment;
    return call_with(call->function, call->arguments);
}

static int execute(bool searches, const char *path, char *const *argv, char *const *environment)
{
    struct call call = {searches ? execvpe : execve, {(word)path, (word)argv}, 2};
    return (int)environment_restore(environment, call_with_environment, &call);
}

static int execute_list(enum form form, const char *path, const char *first, va_list rest)
{
    va_list counted;
    size_t count = 1;
    va_copy(counted, rest);
    for (const char *last = first; last; last = va_arg(counted, const char *))
        count++;
    va_end(counted);
    const char *argv[count];
    argv[0] = first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, const char *);
    return execute(form == EXECLP, path, (char *const *)argv,
                   form == EXECLE ? va_arg(rest, char *const *) : environ);
}

#define STAND_IN(name, form)                                  \
    static int name(const char *path, const char *first, ...) \
    {                                                         \
        va_list rest;                                         \
        va_start(rest, first);                                \
        int status = execute_list(form, path, first, rest);   \
        va_end(rest);                                         \
        return status;                                        \
    }
STAND_IN(restoring_execl, EXECL)
STAND_IN(restoring_execlp, EXECLP)
STAND_IN(restoring_execle, EXECLE)

enum { MOST_PER_QUOTED = sizeof "'\\''" - 1 };

static char *put_quoted(char *at, const char *text)
{
    for (at = stpcpy(at, " '"); *text; text++)
        at = *text == '\'' ? stpcpy(at, "'\\''") : mempcpy(at, text, 1);
    return stpcpy(at, "'");
}

/* system and popen take no environment. So their shell sets the variables, and starts again. */
static word call_shell(char **environment, char **additions, void *argument)
{
    static const char again[] = "; exec /bin/sh -c";
    struct call *call = argument;
    const char *command = (const char *)call->arguments[0];
    size_t length = sizeof "export" + sizeof again + strlen(command) + sizeof " sh";
    for (char **addition = additions; *addition; addition++)
        length += strlen(*addition) + 1;
    size_t size = length * MOST_PER_QUOTED;
    char *script = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (script == MAP_FAILED) {
        profile_note_missed("could not pass the library on to a shell");
    } else if (*additions) {
        sanitizer_pause();
        char *at = stpcpy(script, "export");
        for (char **addition = additions; *addition; addition++)
            at = put_quoted(at, *addition);
        stpcpy(put_quoted(stpcpy(at, again), command), " sh");
        sanitizer_resume();
        call->arguments[0] = (word)script;
    }
    word result = ((word(*)(word, word))call->function)(call->arguments[0], call->arguments[1]);
    int saved_errno = errno;
    if (script != MAP_FAILED)
        munmap(script, size);
    errno = saved_errno;
    return result;
}

void *profile_start_program(unsigned starter, void *real, const word *arguments, word *result)
{
    enum form form = starters[starter].form;
    struct call call = {real, .environment_at = starters[starter].environment_at};
    __builtin_memcpy(call.arguments, arguments, sizeof call.arguments);
    char *const *given =
        form == HAS_ENVIRONMENT ? (char *const *)arguments[call.environment_at] : environ;
    if (form == EXECLE)
        return restoring_execle;
    if ((form == SHELL && !arguments[0]) || environment_can_stay(given))
        return real;
    if (form == EXECL || form == EXECLP)
        return form == EXECL ? restoring_execl : restoring_execlp;
    *result =
        form == EXECV || form == EXECVP
            ? (word)execute(form == EXECVP, (char *)arguments[0], (char **)arguments[1], given)
            : environment_restore(given, form == SHELL ? call_shell : call_with_environment, &call);
    return NULL;
}
