/* What a short process asks, and what it may do afterwards. The driver's functions are linked with
 * LINKED, and else looked up. */
#include "cuda_api.h"
#include "steps.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef LINKED
#define DRIVER(name) name
#else
#define DRIVER(name) ((__typeof__(name) *)symbol_of("libcuda.so.1", #name))
#endif

STEP(start)
{
    say_code(DRIVER(cuInit)(step->n[0]));
}

STEP(count)
{
    say_number(DRIVER(cuDeviceGetCount)(out()));
}

STEP(describe)
{
    int *first = out(), device = step->n[0];
    say_number(DRIVER(cuDeviceGet)(first, device));
    say_text(DRIVER(cuDeviceGetName)(out(), 100, device));
    say_number(DRIVER(cuDeviceComputeCapability)(first, first + 3, device));
    say_number(DRIVER(cuDeviceTotalMem_v2)(out(), device));
    say_number(DRIVER(cuDeviceGetUuid_v2)(out(), device));
}

STEP(ask_attribute)
{
    say_number(DRIVER(cuDeviceGetAttribute)(out(), step->n[0], step->n[1]));
}

STEP(error_name)
{
    const char *name = NULL;
    int status = DRIVER(cuGetErrorName)(0, &name);
    say(status, "%s", name);
}

/* A function outside the table, with arguments in every kind of register and on the stack. */
static void work_with(__typeof__(cuPrivateSum) *sum)
{
    say_number(sum(out(), 1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5));
}

STEP(work)
{
    say_number(DRIVER(cuPrivateSum)(out(), 1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5, 1.5, 2.5, 3.5, 4.5, 5.5,
                                    6.5, 7.5));
}

static void *kept;

/* find WAY: keeps a pointer for `work_kept`. */
STEP(find)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
    switch (step->word[0]) {
    case 'h':
        kept = dlsym(driver, "cuPrivateSum");
        break;
    case 'g':
        kept = dlsym(RTLD_DEFAULT, "cuPrivateSum");
        break;
    case 'n':
        kept = dlsym(RTLD_NEXT, "cuPrivateSum");
        break;
    default:
        DRIVER(cuGetProcAddress_v2)("cuPrivateSum", &kept, 12000, 0, NULL);
    }
}

STEP(work_kept)
{
    work_with(kept);
}

STEP(load_deeply)
{
    void *module = dlopen(step->word, RTLD_NOW | RTLD_DEEPBIND);
    ((void (*)(struct step *))dlsym(module, "step_work"))(step);
}

/* show_only HOW: changes CUDA_VISIBLE_DEVICES. */
STEP(show_only)
{
    static char setting[] = "CUDA_VISIBLE_DEVICES=0";
    __typeof__(&setenv) set = step->word[0] == 'l' ? symbol_of("libc.so.6", "setenv") : NULL;
    if (set)
        set("CUDA_VISIBLE_DEVICES", "0", true);
    else if (step->word[0] == 'p')
        putenv(setting);
    else if (step->word[0] == 'u')
        unsetenv("CUDA_VISIBLE_DEVICES");
    else if (step->word[0] == 'c')
        clearenv();
    else
        setenv("CUDA_VISIBLE_DEVICES", "0", true);
}

STEP(set_other_variable)
{
    setenv("OTHER", "1", true);
}

STEP(vanish)
{
    fflush(stdout);
    _exit(0);
}

static int set_nothing(const char *name, const char *value, int overwrite)
{
    return name && value && overwrite ? 42 : 0;
}

/* The loader fills this in, and the program may change it. */
static int (*volatile setter)(const char *, const char *, int) = setenv;

STEP(replace_setter)
{
    setter = set_nothing;
}

STEP(use_setter)
{
    say_code(setter("CUDA_VISIBLE_DEVICES", "0", true));
}

/* Not the driver's, though it is named so. */
int cuFormat(char *text, ...)
{
    va_list arguments;
    va_start(arguments, text);
    sprintf(text, "%.1f", va_arg(arguments, double));
    va_end(arguments);
    return 0;
}

STEP(format)
{
    say_text(((__typeof__(&cuFormat))dlsym(dlopen(NULL, RTLD_NOW), "cuFormat"))(out(), 2.5));
}

STEP(hide_in_vfork)
{
    if (vfork() == 0)                   // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        _exit(unsetenv("CUDA_ABSENT")); // NOLINT(clang-analyzer-unix.Vfork)
    wait(NULL);
}
