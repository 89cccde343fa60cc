#include "output/verdict.h"

#include "base/text.h"

/* A smaller share of the wall time is lost in the noise between two runs. */
static const double WORTH_SAVING = 0.02;

/* Frameworks start NVML a second time for one check; a loop does it more often. */
static const uint64_t NVML_RESTARTS_A_PROCESS = 2;

static double of_wall(const struct profile *profile, double ns)
{
    return profile->wall_ns > 0 ? ns / profile->wall_ns : 0;
}

static bool restarts_nvml(const struct profile *profile)
{
    for (struct process **process = profile->processes; *process; process++)
        if ((*process)->nvml_restarts.count >= NVML_RESTARTS_A_PROCESS)
            return true;
    return false;
}

/* NVML's start counts as cacheable only in a run with --hold-nvml. */
static bool holds_nvml(const struct profile *profile)
{
    for (struct query **query = profile->queries; *query; query++)
        if ((*query)->initialises && (*query)->cacheable)
            return true;
    return false;
}

static const char *on_saving(const struct profile *profile)
{
    double saved = profile->ns[SAVED], wall = profile->wall_ns, share = of_wall(profile, saved);
    if (share < WORTH_SAVING)
        return format("There is nothing to gain from caching: it %s %s, %s of the wall time.",
                      profile->mode == MODE_CACHE ? "saved" : "would save", duration(saved),
                      percent(share));
    if (profile->mode == MODE_CACHE)
        return format("Caching saved about %s: the run took %s instead of %s.", duration(saved),
                      duration(wall), duration(wall + saved));
    /* Near the whole, a small error in the saving is a large one in the ratio. */
    const char *speedup = share > 0.95 ? "over 20x" : format("%.2gx", 1 / (1 - share));
    if (share < 0.5)
        speedup = format("%.2fx", 1 / (1 - share));
    return format("Caching would save about %s of %s (%s, %s as fast): use `propcache run%s`.",
                  duration(saved), duration(wall), percent(share), speedup,
                  holds_nvml(profile) ? " --hold-nvml" : "");
}

static const char *on_answers(const struct profile *profile)
{
    uint64_t compared = 0;
    for (struct query **query = profile->queries; *query; query++)
        compared += (*query)->repeats;
    if (profile->mismatches)
        return format("Caching is not safe here: %s would have been wrong; --skip those queries.",
                      counted(profile->mismatches, "answer"));
    if (profile->changes)
        return format("Only live values changed (a struct is one as a whole): %s of %s would have "
                      "been out of date; if that matters, lower --max-age.",
                      grouped(profile->changes), counted(compared, "cached answer"));
    if (!compared)
        return "No query was repeated, or none that the settings let the cache answer.";
    if (profile->incomplete)
        return format("Only a part of the run was checked: %s compared, and none differed.",
                      counted(compared, "cached answer"));
    return format("Caching is safe for this run: %s compared, and none differed.",
                  counted(compared, "cached answer"));
}

static const char *on_what_was_missed(const struct profile *profile)
{
    if (profile->incomplete)
        return format("The run was not seen whole: %s.", profile->incomplete);
    if (profile->check && !profile->queries[0])
        return "Nothing was checked.";
    return profile->doubt ? format("Later queries would be missed: %s.", profile->doubt) : NULL;
}

struct verdict judge(const struct profile *profile, double budget)
{
    struct verdict verdict = {.budget = budget, .share = of_wall(profile, profile->ns[AVOIDABLE])};
    verdict.over_budget = budget >= 0 && verdict.share > budget;
    verdict.failed = verdict.over_budget || profile->mismatches;
    verdict.falls_short = profile->check == STRICT_CHECK ? on_what_was_missed(profile) != NULL
                                                         : profile->check && profile->incomplete;
    if (!profile->queries[0])
        verdict.sentence = format("No query was seen: %s.", profile->why_empty);
    else if (profile->mode == MODE_VERIFY || profile->mismatches)
        verdict.sentence = on_answers(profile);
    else
        verdict.sentence = on_saving(profile);

    const char **note = verdict.notes;
    if (profile->scope)
        *note++ = profile->scope;
    if ((*note = on_what_was_missed(profile)))
        note++;
    if (profile->ends_early && profile->queries[0])
        *note++ = "A process did not exit normally: its wall time ends at its last query, so "
                  "shares may be too high.";
    if (profile->lags)
        *note++ = "A process has not exited normally, and on this file system its record may lack "
                  "its latest calls.";
    if (profile->mixes_modes)
        *note++ = "The records are of different modes; the report speaks of the latest.";
    if (restarts_nvml(profile) && !holds_nvml(profile))
        *note++ = format("NVML is initialised again and again: %s after the first took %s. "
                         "Initialise it once, or use --hold-nvml.",
                         counted(profile->nvml_restarts.count, "call"),
                         duration(profile->nvml_restarts.time_ns));
    if (budget >= 0)
        *note =
            format("Queries take %s of the wall time, %s the budget of %g%%.",
                   percent(verdict.share), verdict.over_budget ? "over" : "within", 100 * budget);
    return verdict;
}
