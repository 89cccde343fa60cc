/* run, profile and verify: start the program in a mode, then report on its records. */
#include "commands.h"

#include "base/memory.h"
#include "base/text.h"
#include "directory.h"
#include "doctor/program.h"
#include "launch.h"
#include "output/report.h"
#include "preload.h"
#include "profile/runs.h"
#include "unrecorded.h"

#include <stdlib.h>
#include <unistd.h>

static void explain_absence(struct profile *profile, const char *name)
{
    const struct program *program = inspect_program(name);
    if (profile->incomplete)
        profile->why_empty = "the program could not record them for this run";
    else if (program->obstacle)
        profile->why_empty = format("%s %s", program->path, program->obstacle);
    else
        profile->why_empty = format(
            "%s, unless it clears LD_PRELOAD, goes on in the background or runs on another host",
            program->links_vendor ? "the program ended before it asked its GPU anything"
                                  : "the program probably uses no GPU");
    profile->incomplete |= program->obstacle != NULL;
}

/* A launch script that says `propcache run` may itself be profiled, verified or compared. */
static bool defers_to_outer_command(const struct options *options)
{
    return options->command == RUN && !options->wants_report && !options->record &&
           is_inside_a_run();
}

int run_command(const struct options *options)
{
    static const enum mode modes[] = {
        [RUN] = MODE_CACHE, [PROFILE] = MODE_PROFILE, [VERIFY] = MODE_VERIFY};
    if (defers_to_outer_command(options)) {
        add_to_preloads();
        exec_program(options->operands);
    }
    struct settings settings = preload_library(modes[options->command]);
    const char *wanted = options->record;
    if (!wanted && settings.record)
        wanted = format("%.*s", (int)settings.record_length, settings.record);

    bool reports = options->command != RUN || options->wants_report;
    if (!reports && !wanted)
        exec_program(options->operands);
    struct output output = open_output(options, stderr);
    const char *directory = choose_record_directory(wanted, reports), *id = name_this_run();
    if (directory)
        setenv("PROPCACHE_RECORD", directory, true);
    else
        unsetenv("PROPCACHE_RECORD");
    if (!reports)
        exec_program(options->operands);

    int listener = listen_for_unrecorded(id);
    struct outcome outcome = run_program(options->operands, environ);
    int verdict = EXIT_SUCCESS;
    bool complete = false;
    if (directory) {
        struct profile profile = {.mode = settings.mode, .tracer.folds = options->format == FOLDED};
        size_t others = add_run_by_id(&profile, directory, id);
        bool was_private = remove_temporary_directory();
        release_signals();
        if (others && !was_private)
            profile.scope = format("Left out: %s of other runs or ranks in %s.",
                                   counted(others, "record"), directory);
        profile_finish(&profile, outcome.wall_ns);
        profile.incomplete |= heard_of_unrecorded(listener) || (others && was_private);
        if (!profile.queries[0])
            explain_absence(&profile, options->operands[0]);
        verdict = write_report(&output, &profile, options->budget);
        complete = !profile.incomplete;
    }
    if (!verdict && !complete && (options->command == VERIFY || options->budget >= 0))
        verdict = EXIT_OWN_FAILURE; /* a check that was not made has not passed */
    return outcome.status ? pass_on(outcome.status) : verdict;
}
