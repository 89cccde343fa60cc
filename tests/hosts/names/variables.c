/* A loader in the manner of cuew: its variables have the names of the driver's functions. */
#include <dlfcn.h>
#include <stdio.h>

static int absent(void)
{
    return -1;
}

int (*cuInit)(unsigned flags);
int (*cuDeviceGetAttribute)(int *value, int attribute, int device);
int (*cuDriverGetVersion)(void) = absent;
int (*cudaGetDeviceProperties)(void *properties, int device);

/* The loader makes this read-only once it has filled it. */
void *const places[] = {&cuInit, (char *)&cuDeviceGetAttribute + 1};

__attribute__((constructor)) static void on_load(void)
{
    printf("constructor: %s\n", cuInit ? "set" : "NULL");
}

void run(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    cuInit = dlsym(driver, "cuInit");
    cuDeviceGetAttribute = dlsym(driver, "cuDeviceGetAttribute");
    int code = cuInit(0), count = 0;
    for (int i = 0; i < 10; i++)
        code |= cuDeviceGetAttribute(&count, 16, 0);
    void *const *volatile table = places;
    printf("variables: %d %d %d, table %d %d\n", code, count, cuDriverGetVersion(),
           table[0] == &cuInit, (int)((char *)table[1] - (char *)&cuDeviceGetAttribute));
}
