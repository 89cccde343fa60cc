/* Tells whether a signal that this command got was also sent to the program.
 *
 * A signal may be sent to the command alone, to its process group, or to each process of a job, as
 * Slurm and systemd do. Only in the first case must it be passed on, and the signal itself does not
 * say which it is. So a further child, the witness, reports the signals that it gets. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* `signals` must be blocked. `program` is the end of this command's own arguments. */
void start_witness(const sigset_t *signals, char **program);
void stop_witness(void);

/* Takes a fifth of a second if the answer is no. */
bool program_got_it_too(const siginfo_t *signal, pid_t program);
