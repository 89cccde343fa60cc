#include "file.h"

#include "lock.h"
#include "say.h"
#include "sites.h"
#include "stats.h"
#include "tally.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

bool record_wanted, record_is_file;
struct record *_Atomic record;

static char directory[PATH_MAX]; /* empty if no file is to be made */
static int64_t started_ns;

void record_prepare(void)
{
    record_wanted = true;
    started_ns = clock_ns(CLOCK_REALTIME);
    if (!settings.record)
        return;
    /* A path that is cut short here is too long for a file's name to follow, and so is refused. */
    size_t length = 0;
    if (settings.record[0] != '/' && getcwd(directory, sizeof directory - 1)) {
        length = strlen(directory);
        directory[length++] = '/';
    }
    snprintf(directory + length, sizeof directory - length, "%.*s", (int)settings.record_length,
             settings.record);
}

void record_abandon(void)
{
    if (!record_wanted)
        return;
    record = NULL; /* still mapped: this thread may have forked from inside a real call */
    started_ns = clock_ns(CLOCK_REALTIME);
    tallies_abandon();
    sites_abandon();
}

static void make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

/* The space is reserved now, because a full disk under a mapping is a SIGBUS later. */
static int reserve(int file)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(struct record))
        return EFBIG; /* trying would be a SIGXFSZ */
    int error;
    while ((error = posix_fallocate(file, 0, sizeof(struct record))) == EINTR)
        ;
    return error;
}

static void *map_file(const char *host)
{
    static char path[PATH_MAX + 128]; /* the lock guards it, and threads' stacks may be small */
    int length =
        snprintf(path, sizeof path, "%s/%s-%d-XXXXXX" RECORD_SUFFIX, directory, host, getpid());
    int error = ENAMETOOLONG, file = -1;
    void *mapping = MAP_FAILED;
    if (length < PATH_MAX) {
        make_directories(path);
        file = mkostemps(path, strlen(RECORD_SUFFIX), O_CLOEXEC);
        error = file < 0 ? errno : reserve(file);
    }
    if (!error) {
        mapping = mmap(NULL, sizeof(struct record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        error = mapping == MAP_FAILED ? errno : 0;
    }
    if (file >= 0)
        close(file);
    if (error) {
        if (file >= 0)
            unlink(path);
        say("cannot keep a record in %.300s: %s", directory, strerror(error));
        directory[0] = '\0'; /* once is enough, for forked children too */
    }
    return mapping;
}

static record_text intern(struct record *into, const char *text)
{
    size_t size = strlen(text) + 1, used = into->header.text;
    const char *known = memmem(into->text, used, text, size);
    if (known)
        return known - into->text;
    if (size > RECORD_TEXT - used)
        return 0;
    memcpy(into->text + used, text, size);
    __atomic_store_n(&into->header.text, used + size, __ATOMIC_RELEASE); /* as in record_publish */
    return used;
}

record_text record_intern(const char *text)
{
    return intern(record, text);
}

static record_text intern_command(struct record *into)
{
    char command[1024] = "";
    int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, command, sizeof command - 1);
    close(file);
    for (ssize_t i = 0; i < length - 1; i++)
        if (!command[i])
            command[i] = ' ';
    return intern(into, command);
}

/* The value of the first variable that is set, from a list of names that each end in a NUL. */
static const char *first_set(const char *names)
{
    for (; *names; names += strlen(names) + 1) {
        const char *value = secure_getenv(names);
        if (value && *value)
            return value;
    }
    return "";
}

/* The innermost launcher comes first: torchrun runs under mpirun, and that under Slurm. */
static int32_t launcher_rank(void)
{
    const char *text = first_set("RANK\0OMPI_COMM_WORLD_RANK\0PMIX_RANK\0PMI_RANK\0SLURM_PROCID\0");
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 9 || text[digits])
        return RECORD_NONE;
    int32_t rank = 0;
    for (; *text; text++) /* atoi would need a glibc as new as the build's */
        rank = rank * 10 + *text - '0';
    return rank;
}

static record_text intern_job(struct record *into)
{
    char job[256];
    snprintf(job, sizeof job, "%s", first_set("TORCHELASTIC_RUN_ID\0PMIX_NAMESPACE\0"));
    if (!*job && *first_set("SLURM_JOB_ID\0"))
        snprintf(job, sizeof job, "%s.%s", first_set("SLURM_JOB_ID\0"),
                 first_set("SLURM_STEP_ID\0"));
    return intern(into, job);
}

static void fill_header(struct record *into, const char *host)
{
    struct record_header *header = &into->header;
    *header = (struct record_header){.version = RECORD_VERSION,
                                     .size = sizeof *into,
                                     .started_ns = started_ns,
                                     .seen_ns = clock_ns(CLOCK_REALTIME),
                                     .max_age_ns = settings.max_age_ns,
                                     .pid = getpid(),
                                     .parent_pid = getppid(),
                                     .rank = launcher_rank(),
                                     .rows = 1,
                                     .text = 1};
    header->mode = intern(into, mode_name(settings.mode));
    header->host = intern(into, host);
    header->command = intern_command(into);
    header->run = intern(into, first_set("PROPCACHE_RUN\0"));
    header->job = intern_job(into);
    into->rows[0] = (struct record_row){.function = intern(into, "other"), .device = RECORD_NONE};
    __sync_synchronize(); /* a reader that sees the magic sees the rest */
    memcpy(header->magic, RECORD_MAGIC, sizeof header->magic);
}

bool record_open(void)
{
    if (record)
        return true;
    struct utsname system = {0};
    uname(&system);
    void *mapping = directory[0] ? map_file(system.nodename) : MAP_FAILED;
    record_is_file = mapping != MAP_FAILED;
    if (!record_is_file)
        mapping = mmap(NULL, sizeof(struct record), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    fill_header(mapping, system.nodename);
    record = mapping;
    return true;
}

void record_touch(void)
{
    __atomic_store_n(&record->header.seen_ns, clock_ns(CLOCK_REALTIME), __ATOMIC_RELAXED);
}

__attribute__((destructor)) static void on_unload(void)
{
    if (!record || record->header.pid != getpid())
        return;
    record_touch();
    record->header.exited = 1;
    if (settings.stats == STATS_ON && lock_take()) {
        stats_print(record);
        lock_release();
    }
}
