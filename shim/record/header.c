#include "header.h"

#include "file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    return record_intern_in(into, command);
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
    return record_intern_in(into, job);
}

void header_fill(struct record *into, const char *host, int64_t started_ns)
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
    header->mode = record_intern_in(into, mode_name(settings.mode));
    header->host = record_intern_in(into, host);
    header->command = intern_command(into);
    header->run = record_intern_in(into, record_run);
    header->job = intern_job(into);
    into->rows[0] =
        (struct record_row){.function = record_intern_in(into, "other"), .device = RECORD_NONE};
    __sync_synchronize(); /* a reader that sees the magic sees the rest */
    memcpy(header->magic, RECORD_MAGIC, sizeof header->magic);
}
