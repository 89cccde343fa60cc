/* The run that this process is part of, and how the run learns that queries went unrecorded. */
#pragma once

/* The launcher's name for the job, and the scheduler's; empty if there is none. */
enum { JOB_NAME_SIZE = 256 };
void run_launcher_job(char name[JOB_NAME_SIZE]);
const char *run_batch_job(void);

/* The value of the first variable that is set, from a list of names that each end in a NUL. */
const char *run_variable(const char *names);

/* The name, in the records' directory, that tells of a loss. These two need the lock. */
const char *run_loss_mark(void);

/* Tells the command and later reports, and warns unless another process of the run has. */
void run_warn_of_loss(int error);
