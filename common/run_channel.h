/* How a process tells the command that started it that its queries will be missing from the report.
 *
 * Such a process may have no disk to write to, so there are three ways, tried in this order:
 * an abstract socket; a descriptor of that socket, which a process in another network namespace may
 * have inherited; and a named pipe among the records, which works on a read-only mount too. */
#pragma once

#include <stdbool.h>
#include <sys/un.h>

/* A command that listens sets this to "RUN MODE DIRECTORY": what each process should have. */
#define RUN_EXPECTED "PROPCACHE_EXPECTED"

/* Set if the command holds the driver, so that no report on the run advises that. */
#define RUN_HAS_HOLDER "PROPCACHE_DRIVER_HELD"

/* High, so that the program's own descriptors have the numbers that they would have had. */
enum { RUN_DESCRIPTOR = 1023 };

/* Both take that variable's value. */
struct sockaddr_un run_socket_address(const char *expected);
void run_pipe_path(char *path, size_t size, const char *expected);

/* Sends a line that names this process and says `what` it did. Returns whether a command listens.
 */
bool run_tell(const char *expected, const char *what);
