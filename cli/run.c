/* run, profile and verify: start the program in a mode, then report on its records. */
#include "commands.h"

#include "base/memory.h"
#include "base/text.h"
#include "directory.h"
#include "doctor/program.h"
#include "launch.h"
#include "output/report.h"
#include "profile/runs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static const char *name_this_run(void)
{
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        fail("cannot get a random name for the run: %s", strerror(errno));
    const char *id = format("%016" PRIx64, random);
    setenv("PROPCACHE_RUN", id, true);
    return intern(id);
}

static const char *why_no_query(const char *name)
{
    const struct program *program = inspect_program(name);
    if (program->obstacle)
        return format("%s %s", program->path, program->obstacle);
    return format("%s, unless it clears LD_PRELOAD or runs on another host",
                  program->links_vendor ? "the program ended before it asked its GPU anything"
                                        : "the program probably uses no GPU");
}

int run_command(const struct options *options)
{
    static const enum mode modes[] = {
        [RUN] = MODE_CACHE, [PROFILE] = MODE_PROFILE, [VERIFY] = MODE_VERIFY};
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

    struct outcome outcome = run_program(options->operands, environ);
    int verdict = EXIT_SUCCESS;
    if (directory) {
        struct profile profile = {.mode = settings.mode, .tracer.folds = options->format == FOLDED};
        add_run_by_id(&profile, directory, id);
        remove_temporary_directory();
        profile_finish(&profile, outcome.wall_ns);
        if (!profile.queries[0])
            profile.why_empty = why_no_query(options->operands[0]);
        verdict = write_report(&output, &profile, options->budget);
    } else if (options->command == VERIFY || options->budget >= 0) {
        verdict = EXIT_OWN_FAILURE; /* a check that was not made has not passed */
    }
    return outcome.status ? pass_on(outcome.status) : verdict;
}
