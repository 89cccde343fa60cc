/* Does what each argument says:
 *   LIBRARY.so   loads it; with a + before it, into the global scope
 *   FUNCTION     calls that function of the latest library, or else of the global scope
 *   =VARIABLE    looks it up likewise, and says whether it is NULL
 *   close_first  closes the first library
 *   maps         prints the protections of the latest library's pages */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

static void print_maps(const char *library)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[1024], protection[5], offset[17];
    while (fgets(line, sizeof line, maps))
        if (strstr(line, library) && sscanf(line, "%*s %4s %16s", protection, offset) == 2)
            printf("%s %s\n", protection, offset);
    fclose(maps);
}

int main(int argc, char **argv)
{
    void *handle = RTLD_DEFAULT, *first = NULL;
    const char *library = "";
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *name = word + (*word == '+' || *word == '=');
        void *found = NULL;
        if (strcmp(word, "maps") == 0)
            print_maps(library);
        else if (strcmp(word, "close_first") == 0 && first)
            dlclose(first);
        else if (strstr(word, ".so"))
            handle = dlopen(library = name, RTLD_NOW | (*word == '+' ? RTLD_GLOBAL : 0));
        else if ((found = dlsym(handle, name)) && *word == '=')
            printf("%s: %s\n", name, *(void **)found ? "set" : "NULL");
        else if (found)
            ((void (*)(void))found)();
        first = first ?: handle;
        const char *error = dlerror();
        if (error)
            errx(1, "%s", error);
    }
}
