/* The library's only output: one line on stderr, which cannot harm the host. */
#pragma once

/* Notes which file stderr is. No message goes to any other: a program that lacks stderr, or closes
 * it, opens its next file under that number. */
void messages_prepare(void);

void print_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
