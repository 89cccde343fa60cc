#include "job.h"

#include "common/record_format.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *first_variable(const char *names)
{
    for (; *names; names += strlen(names) + 1) {
        const char *value = secure_getenv(names);
        if (value && *value)
            return value;
    }
    return "";
}

const char *job_of_scheduler(void)
{
    return first_variable("SLURM_JOB_ID\0PBS_JOBID\0LSB_JOBID\0FLUX_JOB_ID\0");
}

/* RECORD_NONE unless the text starts with one. atoi would need a glibc as new as the build's. */
static int32_t leading_number(const char *text, char followed_by)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 9 || text[digits] != followed_by)
        return RECORD_NONE;
    int32_t number = 0;
    for (size_t i = 0; i < digits; i++)
        number = number * 10 + text[i] - '0';
    return number;
}

/* The innermost launcher comes first: torchrun runs under mpirun, and that under Slurm. */
int32_t job_rank(void)
{
    return leading_number(
        first_variable("RANK\0OMPI_COMM_WORLD_RANK\0PMIX_RANK\0PMI_RANK\0SLURM_PROCID\0"), '\0');
}

/* Unless it is given an id, torchrun calls every job "none". The ranks of one share the address
 * where they meet. On a single machine that is the same for each job, but their log directory,
 * which is made for each start, is not. */
static void name_torchrun_job(char name[JOB_NAME_SIZE])
{
    const char *log = strstr(first_variable("TORCHELASTIC_ERROR_FILE\0"), "/none_");
    if (log && strcmp(first_variable("GROUP_WORLD_SIZE\0"), "1") == 0)
        snprintf(name, JOB_NAME_SIZE, "%.*s", (int)strcspn(log + 1, "/"), log + 1);
    else
        snprintf(name, JOB_NAME_SIZE, "%s%s%s:%s", job_of_scheduler(),
                 *job_of_scheduler() ? "@" : "", first_variable("MASTER_ADDR\0"),
                 first_variable("MASTER_PORT\0"));
}

/* Returns the length. The text ends in a NUL. */
static size_t read_about(int32_t pid, const char *what, char text[JOB_NAME_SIZE * 2])
{
    snprintf(text, JOB_NAME_SIZE, "/proc/%d/%s", pid, what);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, JOB_NAME_SIZE * 2 - 1);
    if (file >= 0)
        close(file);
    text[length = length < 0 ? 0 : length] = '\0';
    return length;
}

/* Hydra, the launcher of MPICH and Intel MPI, puts no name in the environment. But a rank descends
 * from a proxy, whose command line has the address where that job's mpiexec listens. */
static bool name_hydra_job(char name[JOB_NAME_SIZE])
{
    static const char option[] = "--control-port";
    char text[JOB_NAME_SIZE * 2];
    for (int32_t pid = getppid(), depth = 0; pid > 1 && depth < 16; depth++) {
        size_t length = read_about(pid, "cmdline", text);
        const char *found = memmem(text, length, option, sizeof option);
        if (found)
            return snprintf(name, JOB_NAME_SIZE, "%s", found + sizeof option) > 0;
        read_about(pid, "status", text);
        found = strstr(text, "\nPPid:\t");
        pid = found ? leading_number(found + strlen("\nPPid:\t"), '\n') : 0;
    }
    return false;
}

void job_of_launcher(char name[JOB_NAME_SIZE])
{
    const char *torchrun = first_variable("TORCHELASTIC_RUN_ID\0");
    if (strcmp(torchrun, "none") == 0) {
        name_torchrun_job(name);
        return;
    }
    if (!*torchrun && *first_variable("MPI_LOCALRANKID\0") && name_hydra_job(name))
        return;
    snprintf(name, JOB_NAME_SIZE, "%s", *torchrun ? torchrun : first_variable("PMIX_NAMESPACE\0"));
    if (!*name && *first_variable("SLURM_JOB_ID\0"))
        snprintf(name, JOB_NAME_SIZE, "%s.%s", first_variable("SLURM_JOB_ID\0"),
                 first_variable("SLURM_STEP_ID\0"));
}
