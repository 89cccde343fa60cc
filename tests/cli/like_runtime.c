/* like_runtime 12|13: ten calls of a static runtime that reads every attribute as it starts. Only
 * version 12 asks the driver in each call. */
#include <string.h>

int cuInit(unsigned flags);
int cuDeviceGetAttribute(int *value, int attribute, int device);

static void cudaGetDeviceProperties(const char *version)
{
    static int attribute, value;
    if (!attribute)
        cuInit(0);
    while (attribute < 100)
        cuDeviceGetAttribute(&value, ++attribute, 0);
    if (strcmp(version, "12") == 0) {
        cuDeviceGetAttribute(&value, 13, 0);
        cuDeviceGetAttribute(&value, 36, 0);
    }
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 10; i++)
        cudaGetDeviceProperties(argv[argc - 1]);
    return 0;
}
