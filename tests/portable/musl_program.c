/* Uses all that the library stands in front of: a linked query, lookups, dlclose, fork and exit. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int cuDeviceGetAttribute(int *out, int attribute, int device);

static void ask(__typeof__(&cuDeviceGetAttribute) query)
{
    for (int i = 0, answer; i < 2 && query(&answer, 1, 0) == 0; i++)
        printf("%d ", answer);
}

int main(void)
{
    void *driver = dlopen("libmusl_driver.so", RTLD_NOW);
    void *scopes[] = {driver, RTLD_DEFAULT, RTLD_NEXT};
    ask(cuDeviceGetAttribute);
    for (int i = 0; i < 3; i++)
        ask(dlsym(scopes[i], "cuDeviceGetAttribute"));
    printf("\n%s\n", dlsym(driver, "cuInit") ? "found" : dlerror());
    printf("%s\n", dlopen("absent.so", RTLD_NOW) ? "opened" : dlerror());
    printf("closed %d\n", dlclose(driver));
    fflush(stdout);
    int status = -1;
    if (fork() == 0)
        return 3;
    wait(&status);
    printf("child %d\n", WEXITSTATUS(status));
}
