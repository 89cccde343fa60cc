#include "output/output.h"

#include "base/memory.h"
#include "base/text.h"
#include "output/destination.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct draft {
    char *text;
    size_t size;
    struct destination destination;
};

static _Noreturn void fail_to_write(const struct output *output)
{
    fail("cannot write %s: %s", output->name, strerror(errno));
}

/* A report must not take the place of the program or the record that it is of. */
static void refuse_operand(const struct options *options)
{
    struct stat output, operand;
    const char *name = options->operands ? options->operands[0] : NULL;
    if (name && (options->command == REPORT || strchr(name, '/')) && stat(name, &operand) == 0 &&
        stat(options->output, &output) == 0 && S_ISREG(output.st_mode) &&
        output.st_dev == operand.st_dev && output.st_ino == operand.st_ino)
        fail("cannot write %s: it is what the report is of", options->output);
}

static void open_draft(struct output *output, const struct options *options)
{
    refuse_operand(options);
    output->name = options->output;
    struct draft *draft = output->draft = allocate(sizeof *draft);
    if (!open_destination(&draft->destination, options->output) ||
        !(output->file = open_memstream(&draft->text, &draft->size)))
        fail_to_write(output);
}

struct output open_output(const struct options *options, FILE *standard)
{
    struct output output = {standard, "the report", options->format, false};
    if (options->output && strcmp(options->output, "-") == 0)
        output.file = stdout;
    else if (options->output)
        open_draft(&output, options);
    /* Whole lines, so that the reports of several ranks do not tear each other. */
    if (output.file == stderr)
        setvbuf(stderr, NULL, _IOLBF, 0);
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    int descriptor = output.draft ? output.draft->destination.file : fileno(output.file);
    output.colour = isatty(descriptor) && !(no_colour && *no_colour) &&
                    !(terminal && strcmp(terminal, "dumb") == 0);
    return output;
}

void close_output(const struct output *output)
{
    bool standard = output->file == stdout || output->file == stderr;
    if (fflush(output->file) != 0 || ferror(output->file) || (!standard && fclose(output->file)))
        fail_to_write(output);
    struct draft *draft = output->draft;
    if (!draft)
        return;
    if (!fill_destination(&draft->destination, draft->text, draft->size))
        fail_to_write(output);
    free(draft->text);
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
