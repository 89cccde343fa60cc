/* What is kept of a command line: the program, and its script or module. Any other argument may be
 * a secret. */
#pragma once

#include <stddef.h>

/* `words` has `length` bytes and a NUL after them, and each word ends in a NUL. The result takes
 * their place, joined by spaces. */
void shorten_command_line(char *words, size_t length);

/* The same for words that have been joined by spaces. */
void shorten_joined_command_line(char *line);

/* For what /proc/PID/cmdline holds, where a program may have put a title of many words. */
void shorten_process_title(char *words, size_t length);
