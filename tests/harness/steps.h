/* `ask`: a program that does what its arguments say, and prints all that it could observe.
 *
 *   ask 'props 0' 'set 0 13 5' 'threads 4 set_device i; repeat 10 get_device'
 *
 * Each argument is steps with ";" between them. A step is a function step_<name> and its
 * arguments; "i" is the number of the thread or device in turn. A step that uses `rest` runs the
 * rest of its argument in a way of its own. A query prints "STEP -> CODE ANSWER | errno, checksum".
 */
#pragma once

#include "fake.h"

struct step {
    char word[256]; /* the first argument, as text */
    int n[4];       /* the arguments, as numbers */
    const char *rest;
};

#define STEP(name) void step_##name(struct step *step __attribute__((unused)))

/* The thread's output buffer, filled with another pattern for each step; or NULL under `null`. */
void *out(void);

void say(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));
void say_code(int code);
void say_number(int code); /* the int at out() */
void say_text(int code);   /* the string at out() */

void run_steps(const char *steps);
/* Takes the rest of the argument, so that it does not also run in the ordinary way. */
const char *take_rest(struct step *step);
/* dlopen and dlsym, which must succeed. */
void *symbol_of(const char *library, const char *name);
