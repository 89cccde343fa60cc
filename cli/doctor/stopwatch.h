/* How a diagnosis calls and times the functions of the library that it has opened. */
#pragma once

#include "common/functions.h"
#include "doctor/vendors.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

struct call {
    void *function;
    word arguments[ARGUMENT_LIMIT];
};

struct stopwatch {
    struct diagnosis *diagnosis;
    void *library;
    int usual_status; /* of the calls that are being timed; any other is an error */
};

enum { NO_SUCH_FUNCTION = -1 };

#define CALL(watch, name, ...) ((struct call){dlsym((watch)->library, name), {__VA_ARGS__}})

int invoke(struct call call);

/* Makes a call that the rest depends on, and notes the fault if it fails. */
bool require(struct stopwatch *watch, const char *name, struct call call);
#define REQUIRE(watch, name, ...) require(watch, name, CALL(watch, name, __VA_ARGS__))

/* Notes a call's usual time, which includes `undo` if that has a function. A call without a
 * function is left out. */
void time_call(struct stopwatch *watch, const char *name, const char *detail, struct call call,
               struct call undo);
#define TIME(watch, name, detail, ...) \
    time_call(watch, name, detail, CALL(watch, name, __VA_ARGS__), (struct call){0})

void note_time(struct stopwatch *watch, const char *name, const char *detail, double ns, int error);
