/* Where the program starts nvidia-smi. That program has a record, and its parent may have none, so
 * the stack goes to it in its environment. */
#pragma once

#include <stdbool.h>

/* Whether a program's path, an argument or a shell's command has its name. */
bool names_nvidia_smi(const char *text);

/* RUN_STARTED_AT with its value, which is never freed. NULL if this process has no line of the
 * user's to give, as a shell has not: its child then keeps the variable that it would inherit. */
char *launch_site(void);
