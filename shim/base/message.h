/* The library's only output: one line on stderr, which cannot harm the host. */
#pragma once

void print_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
