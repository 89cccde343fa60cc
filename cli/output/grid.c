#include "output/grid.h"

#include "base/text.h"
#include "base/width.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { BAR_WIDTH = 12, GAP = 2, READABLE_WIDTH = 24, LEAST_WIDTH = 4 };

struct row {
    const char *cells[GRID_COLUMNS];
    const char *note; /* in place of the cells */
};

struct layout {
    const char *alignment;
    int widths[GRID_COLUMNS]; /* 0 if the column is left out */
};

static struct row *new_row(struct grid *grid)
{
    return map_append(&grid->rows, sizeof(struct row));
}

void grid_row(struct grid *grid, const char *const cells[GRID_COLUMNS])
{
    struct row *row = new_row(grid);
    for (int column = 0; column < GRID_COLUMNS; column++)
        row->cells[column] = printable(cells[column] ? cells[column] : "", "");
}

void grid_note(struct grid *grid, const char *text)
{
    new_row(grid)->note = text;
}

static int column_width(struct row *const *rows, int column)
{
    int width = 0;
    for (size_t row = 1; rows[row]; row++)
        if (!rows[row]->note)
            width = (int)fmax(width, width_of(rows[row]->cells[column]));
    return width ? (int)fmax(width, width_of(rows[0]->cells[column])) : 0;
}

static int total_width(const struct layout *layout)
{
    int total = 0;
    for (int column = 0; column < GRID_COLUMNS; column++)
        total += layout->widths[column] ? GAP + layout->widths[column] : 0;
    return total;
}

/* Takes from the widest name or command until it all fits, or none is wider than `least`. */
static struct layout narrowed(struct layout layout, int width, int least)
{
    for (int excess = total_width(&layout) - width; excess > 0; excess--) {
        int *widest = &least;
        for (int column = 0; layout.alignment[column]; column++)
            if (strchr("nc", layout.alignment[column]) && layout.widths[column] > *widest)
                widest = &layout.widths[column];
        if (widest == &least)
            break;
        --*widest;
    }
    return layout;
}

static void leave_out(struct layout *layout, const char *columns, int width, int least)
{
    for (; columns && *columns; columns++) {
        struct layout cut = narrowed(*layout, width, least);
        if (total_width(&cut) > width)
            layout->widths[*columns - '0'] = 0;
    }
}

static struct layout lay_out(const struct grid *grid, struct row *const *rows, int width)
{
    struct layout layout = {grid->alignment};
    for (int column = 0; grid->alignment[column]; column++)
        layout.widths[column] = column_width(rows, column);
    leave_out(&layout, grid->ornaments, width, INT_MAX);
    leave_out(&layout, grid->spares, width, READABLE_WIDTH);
    leave_out(&layout, "987654321", width, LEAST_WIDTH);
    return narrowed(layout, width, LEAST_WIDTH);
}

/* A first heading that does not fit takes the next column too, if that has none. */
static struct layout for_heading(struct layout layout, const struct row *heading)
{
    if (width_of(heading->cells[0]) > layout.widths[0] && layout.widths[1] && !*heading->cells[1]) {
        layout.widths[0] += GAP + layout.widths[1];
        layout.widths[1] = 0;
    }
    return layout;
}

static void write_row(const struct output *output, const struct layout *layout,
                      const struct row *row, bool is_heading)
{
    int owed = 0; /* spaces, written only if text follows */
    for (int column = 0; layout->alignment[column]; column++) {
        int width = layout->widths[column];
        if (!width)
            continue;
        char alignment = layout->alignment[column];
        const char *cell = alignment == 'n' && !is_heading ? shorten_name(row->cells[column], width)
                           : alignment == 'c' ? shorten_command(row->cells[column], width)
                                              : keep_start(row->cells[column], width);
        int padding = width - width_of(cell), before = alignment == 'r' ? padding : 0;
        owed += GAP + before;
        if (*cell) {
            fprintf(output->file, "%*s", owed, "");
            write_text(output, is_heading ? DIM : alignment == 'b' ? CYAN : PLAIN, cell);
            owed = 0;
        }
        owed += padding - before;
    }
    fputc('\n', output->file);
}

void write_grid(const struct output *output, const struct grid *grid)
{
    if (map_size(&grid->rows) < 2)
        return;
    struct row **rows = map_values(&grid->rows, NULL);
    struct layout layout = lay_out(grid, rows, output->width);
    struct layout heading = for_heading(layout, rows[0]);
    write_row(output, &heading, rows[0], true);
    for (struct row **row = rows + 1; *row; row++)
        if ((*row)->note)
            write_line(output, DIM, format("%*s%s", GRID_NOTE_INDENT, "", (*row)->note));
        else
            write_row(output, &layout, *row, false);
    fputc('\n', output->file);
}

const char *bar(double share)
{
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    long eighths = lround(fmin(fmax(share, 0), 1) * BAR_WIDTH * 8);
    const char *text = glyph(parts[eighths % 8], eighths % 8 >= 4 ? "#" : "");
    for (long i = 0; i < eighths / 8; i++)
        text = format("%s%s", glyph("█", "#"), text);
    return text;
}
