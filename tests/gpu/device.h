/* The driver as the check and the benchmarks reach it: opened at run time, as a runtime does. */
#pragma once

#include <cuda.h>

#include <stdbool.h>

/* Ends the program, naming the call, unless it returns 0. */
#define MUST(call) must((int)(call), #call)
void must(int status, const char *call);

/* NULL if there is no driver, or it lacks the function. DRIVER follows cuda.h's renaming. */
void *driver_symbol(const char *name);
#define SPELLING(name) #name
#define DRIVER(name) ((__typeof__(&(name)))driver_symbol(SPELLING(name)))

/* Makes the primary context of device 0 current, for any runtime too. */
void enter_context(void);

/* Needs a context. "idle" does nothing and "fault" traps. */
CUfunction load_kernel(const char *name);
CUresult launch(CUfunction kernel, int blocks);
CUresult wait_for_device(void);

/* The fake driver loads no code, takes any pointer for a kernel, and has nothing to wait for. */
bool runs_kernels(void);
