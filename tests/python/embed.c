/* embed LIBPYTHON SCRIPT: loads Python as a plug-in would, and runs the script. It also asks four
 * times itself, at each stage of the life of an interpreter that runs nothing. */
#include <dlfcn.h>
#include <stdio.h>

static void ask(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*start)(unsigned) = dlsym(driver, "cuInit");
    int (*get)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");
    start(0);
    get(&(int){0}, 13, 0);
}

int main(int count, char **arguments)
{
    void *python = count == 3 ? dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!python)
        return 2;
    void (*initialise)(void) = dlsym(python, "Py_Initialize");
    int (*run)(FILE *, const char *) = dlsym(python, "PyRun_SimpleFile");
    int (*finalise)(void) = dlsym(python, "Py_FinalizeEx");
    FILE *script = fopen(arguments[2], "r");
    if (!script)
        return 2;
    ask();
    initialise();
    ask();
    int failed = run(script, arguments[2]);
    fclose(script);
    failed |= finalise();
    ask();
    dlclose(python);
    ask();
    return failed != 0;
}
