/* report: read the records of a program that ran, or still runs. */
#include "commands.h"

#include "base/text.h"
#include "output/report.h"
#include "profile/runs.h"

int report_command(const struct options *options)
{
    struct profile profile = {
        .mode = MODE_PROFILE,
        .tracer.folds = options->format == FOLDED,
        .why_empty = "no process that records there has made one",
    };
    add_run_by_number(&profile, options->operands[0], options->run);
    profile_finish(&profile, 0);
    struct output output = open_output(options, stdout);
    int verdict = write_report(&output, &profile, options->budget);
    bool checks = profile.mode == MODE_VERIFY || options->budget >= 0;
    return !verdict && checks && profile.incomplete ? EXIT_OWN_FAILURE : verdict;
}
