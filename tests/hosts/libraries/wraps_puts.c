/* Wraps puts, and asks for the next one every time. */
#include <dlfcn.h>
#include <stdio.h>

int puts(const char *text)
{
    __typeof__(&puts) next = dlsym(RTLD_NEXT, "puts");
    fputs("wrapped ", stdout);
    return next(text);
}
