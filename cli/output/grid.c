#include "output/grid.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum { BAR_WIDTH = 12 };

void grid_row(struct grid *grid, const char *const cells[GRID_COLUMNS])
{
    size_t number = map_size(&grid->rows);
    const char **row = map_at(&grid->rows, &number, sizeof number, GRID_COLUMNS * sizeof *row);
    for (int column = 0; column < GRID_COLUMNS; column++)
        row[column] = printable(cells[column] ? cells[column] : "", "");
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static int column_width(const char **const *rows, int column)
{
    int width = 0;
    for (size_t row = 1; rows[row]; row++)
        width = (int)fmax(width, width_of(rows[row][column]));
    return width ? (int)fmax(width, width_of(rows[0][column])) : 0;
}

void write_grid(const struct output *output, const struct grid *grid)
{
    if (map_size(&grid->rows) < 2)
        return;
    const char ***rows = map_values(&grid->rows, NULL);
    int widths[GRID_COLUMNS];
    for (int column = 0; column < GRID_COLUMNS; column++)
        widths[column] = column_width(rows, column);

    for (size_t row = 0; rows[row]; row++) {
        int owed = 0; /* spaces, written only if text follows */
        for (int column = 0; column < GRID_COLUMNS && grid->alignment[column]; column++) {
            if (!widths[column])
                continue;
            const char *cell = rows[row][column];
            char alignment = grid->alignment[column];
            int padding = widths[column] - width_of(cell), before = alignment == 'r' ? padding : 0;
            owed += 2 + before;
            if (*cell) {
                fprintf(output->file, "%*s", owed, "");
                write_text(output, row == 0 ? DIM : alignment == 'b' ? CYAN : PLAIN, cell);
                owed = 0;
            }
            owed += padding - before;
        }
        fputc('\n', output->file);
    }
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
