#include "preload.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define LIBRARY "libpropcache.so"
#define RUN_PREFIX "propcache-"

const char missing_library[] =
    "cannot find " LIBRARY " beside the command, nor in ../lib or ../lib64 from there";

const char *find_library(void)
{
    char self[PATH_MAX], library[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        fail("cannot find the command's own path: /proc/self/exe: %s", strerror(errno));
    const char *directory = dirname(self);
    /* The build tree, an installed tree, and the RPM. */
    for (const char **place = (const char *[]){".", "../lib", "../lib64", NULL}; *place; place++)
        if (realpath(format("%s/%s/" LIBRARY, directory, *place), library))
            return intern(library);
    return NULL;
}

static void prepend(const char *variable, const char *item)
{
    const char *list = getenv(variable);
    setenv(variable, list && *list ? format("%s:%s", item, list) : item, true);
}

const char *name_this_run(void)
{
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        fail("cannot get a random name for the run: %s", strerror(errno));
    const char *id = format(RUN_PREFIX "%016" PRIx64 "-%" PRId64, random, clock_ns(CLOCK_REALTIME));
    setenv("PROPCACHE_RUN", id, true);
    return intern(id);
}

int64_t start_of_run(const char *name)
{
    const char *time =
        starts_with(name, RUN_PREFIX) ? strchr(name + strlen(RUN_PREFIX), '-') : NULL;
    int64_t ns = time ? strtoll(time + 1, NULL, 10) : 0;
    return ns > 0 ? ns : 0;
}

void add_to_preloads(void)
{
    const char *library = find_library();
    if (!library)
        fail("%s", missing_library);
    /* The loader splits LD_PRELOAD at spaces and colons, and its search path at ; and colons. */
    if (!strpbrk(library, " :")) {
        prepend("LD_PRELOAD", library);
    } else if (!strpbrk(library, ";:")) {
        prepend("LD_LIBRARY_PATH", dirname(format("%s", library)));
        prepend("LD_PRELOAD", strrchr(library, '/') + 1);
    } else {
        fail("the loader cannot take a path with a colon or semicolon; move %s", library);
    }
    /* A shared AddressSanitizer insists on coming first, lest another library replace malloc. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

struct settings preload_library(enum mode mode)
{
    add_to_preloads();
    setenv("PROPCACHE_MODE", mode_name(mode), true);

    struct settings settings;
    char message[256];
    if (!settings_from_environment(&settings, message, sizeof message))
        fail("%s", message);
    return settings;
}

bool is_inside_a_run(void)
{
    const char *name = getenv("PROPCACHE_RUN");
    return name && starts_with(name, RUN_PREFIX) && getenv("PROPCACHE_MODE");
}
