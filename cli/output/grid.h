/* Text in aligned columns, for a terminal. */
#pragma once

#include "base/memory.h"
#include "output/output.h"

enum { GRID_COLUMNS = 10 };

/* The first row is the heading. A column with nothing under its heading is left out. */
struct grid {
    const char *alignment; /* a letter for each column: l(eft), r(ight) or b(ar) */
    struct map rows;
};

#define GRID_ROW(grid, ...) grid_row(grid, (const char *[GRID_COLUMNS]){__VA_ARGS__})
void grid_row(struct grid *grid, const char *const cells[GRID_COLUMNS]);

/* Ends in an empty line. A grid with only its heading writes nothing. */
void write_grid(const struct output *output, const struct grid *grid);

const char *bar(double share);
