/* report: read the records of a program that ran, or still runs. */
#include "commands.h"

#include "output/report.h"
#include "profile/runs.h"

int report_command(const struct options *options)
{
    struct profile profile = {
        .mode = MODE_PROFILE,
        .check = check_asked_for(options),
        .tracer.chains = needs_whole_stacks(options),
    };
    struct listing listing = {0};
    list_records(&listing, options);
    add_run_by_number(&profile, &listing, options->run);
    profile_finish(&profile, 0);
    struct output output = open_output(options, stdout);
    return write_report(&output, &profile, options->budget);
}
