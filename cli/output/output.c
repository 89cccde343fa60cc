#include "output/output.h"

#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void fail_to_write(const struct output *output)
{
    fail("cannot write %s: %s", output->name, strerror(errno));
}

struct output open_output(const struct options *options, FILE *standard)
{
    struct output output = {standard, "the report", options->format, false};
    if (options->output && strcmp(options->output, "-") == 0) {
        output.file = stdout;
    } else if (options->output) {
        output.name = options->output;
        output.file = fopen(options->output, "we");
        if (!output.file)
            fail_to_write(&output);
    }
    /* Whole lines, so that the reports of several ranks do not tear each other. */
    if (output.file == stderr)
        setvbuf(stderr, NULL, _IOLBF, 0);
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    output.colour = isatty(fileno(output.file)) && !(no_colour && *no_colour) &&
                    !(terminal && strcmp(terminal, "dumb") == 0);
    return output;
}

void close_output(const struct output *output)
{
    bool standard = output->file == stdout || output->file == stderr;
    if (fflush(output->file) != 0 || ferror(output->file) || (!standard && fclose(output->file)))
        fail_to_write(output);
}

void write_text(const struct output *output, enum style style, const char *text)
{
    if (output->colour && style != PLAIN && *text)
        fprintf(output->file, "\033[%dm%s\033[0m", style, printable(text, ""));
    else
        fputs(printable(text, ""), output->file);
}

void write_line(const struct output *output, enum style style, const char *text)
{
    write_text(output, style, text);
    fputc('\n', output->file);
}
