/* Starting the user's program: its environment, its signals and its exit status. */
#pragma once

#include "settings.h"

struct outcome {
    int status; /* as wait(2) gives it */
    double wall_ns;
    int interruption; /* a signal that asked for the end meanwhile, or 0 */
};

/* The library's path, found from the command's own; NULL if it is missing. */
const char *find_library(void);

/* Puts the library and the mode into the environment. Exits if any setting there is bad. */
struct settings preload_library(enum mode mode);

/* The same, leaving the settings as they are. */
void add_to_preloads(void);

/* Sets PROPCACHE_RUN to a new name, and returns that. */
const char *name_this_run(void);

/* Replaces this process, or exits with 126 or 127. */
_Noreturn void exec_program(char **argv);

/* Runs the program to its end, passing signals on to it. They stay blocked afterwards, so that the
 * report gets written. Exits with 126 or 127 if it cannot be started. */
struct outcome run_program(char **argv, char **environment);

/* The exit status that stands for a wait status. If that is a signal, this process dies of it. */
int pass_on(int status);

/* "exit status 3" or "signal 9". */
const char *describe_status(int status);
