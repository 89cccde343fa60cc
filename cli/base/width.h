/* Fits text into a terminal's columns. Any text may be given; what comes back is printable. */
#pragma once

/* COLUMNS, or else the width of the terminal that `descriptor` is, or else 80. */
int terminal_width(int descriptor);

/* Of printable text. */
int width_of(const char *text);

/* All three put "..." for what they leave out. The last is for functions and paths: it leaves out
 * template arguments first, and then whole directories or namespaces. */
const char *keep_start(const char *text, int width);
const char *keep_end(const char *text, int width);
const char *shorten_name(const char *name, int width);

/* The lines, NULL-terminated, broken at spaces where there are any. Those after the first are
 * indented by `indent`. */
const char **wrap(const char *text, int width, int indent);
