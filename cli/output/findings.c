#include "output/findings.h"

#include "base/text.h"

#include <string.h>

/* A smaller share of the wall time is lost in the noise between two runs. */
static const double WORTH_SAYING = 0.02;

/* Beyond this share, a small error in the saving is a large one in the ratio. */
static const double NEARLY_ALL = 0.95;

/* Something that is to blame for a part of a measure. */
struct suspect {
    const void *what;
    double ns;
};

static double most_to_blame(const void *suspect)
{
    return -((const struct suspect *)suspect)->ns;
}

static void blame(struct map *suspects, const void *key, size_t key_size, struct suspect part)
{
    if (part.ns <= 0)
        return;
    struct suspect *sum = map_at(suspects, key, key_size, sizeof *sum);
    *sum = (struct suspect){part.what, sum->ns + part.ns};
}

static struct suspect chief(const struct map *suspects)
{
    struct suspect **sorted = map_values(suspects, most_to_blame);
    return sorted[0] ? *sorted[0] : (struct suspect){0};
}

struct evidence {
    const struct profile *profile;
    double time_ns;
    const struct place *place;
    const char *function, *command; /* the costliest at that place; of all processes */
    bool asks_more, is_spread;      /* than that function there; mostly over other places */
    uint64_t processes, nvml_restarts;
    double snapshot_ns; /* the part of the time in processes that a snapshot could answer */
};

static void find_site(struct evidence *found, enum measure measure)
{
    struct map places = {0}, functions = {0};
    for (struct query **query = found->profile->queries; *query; query++)
        for (struct site **site = (*query)->sites; *site; site++)
            blame(&places, &(*site)->origin.place, sizeof(struct place),
                  (struct suspect){&(*site)->origin.place, (*site)->ns[measure]});
    found->place = chief(&places).what;
    double all_ns = 0;
    for (struct query **query = found->profile->queries; found->place && *query; query++)
        for (struct site **site = (*query)->sites; *site; site++) {
            const char *name = (*site)->origin.entry ?: (*query)->function;
            all_ns += (*site)->ns[measure];
            if (memcmp(&(*site)->origin.place, found->place, sizeof(struct place)) == 0)
                blame(&functions, name, strlen(name), (struct suspect){name, (*site)->ns[measure]});
        }
    found->function = chief(&functions).what ?: "queries";
    found->asks_more = chief(&functions).ns < 0.9 * all_ns;
    found->is_spread = chief(&places).ns < 0.5 * all_ns;
    if (found->place && !found->place->file && !found->place->module)
        found->place = NULL;
}

static struct evidence gather(const struct profile *profile, enum measure measure)
{
    struct evidence found = {profile, profile->ns[measure]};
    struct map commands = {0};
    double all_ns = 0;
    for (struct process **at = profile->processes; *at; at++) {
        const struct process *process = *at;
        const char *command = measure == NVIDIA_SMI ? process->started_by : process->command;
        if (*command && strcmp(without_directory(command), "propcache") != 0)
            blame(&commands, &command, sizeof command,
                  (struct suspect){command, process->ns[measure]});
        found.processes += process->ns[measure] > 0;
        all_ns += process->ns[measure];
        found.snapshot_ns += process->fits_snapshot ? process->ns[measure] : 0;
        found.nvml_restarts += process->nvml_restarts;
    }
    found.snapshot_ns *= all_ns > 0 ? found.time_ns / all_ns : 0;
    found.command = chief(&commands).what;
    find_site(&found, measure);
    return found;
}

static const char *cost(const struct evidence *found)
{
    return format("%s (%s of the run)", duration(found->time_ns),
                  percent(of_wall(found->profile, found->time_ns)));
}

static const char *where(const struct evidence *found)
{
    if (!found->place)
        return "";
    return format(", %s in %s", found->is_spread ? "the largest part" : "mostly",
                  describe_place(found->place));
}

static const char *what(const struct evidence *found)
{
    return format("%s%s", found->function, found->asks_more ? " and more" : "");
}

const char *quoted(const char *command)
{
    enum { LONGEST = 60 };
    if (strlen(command) > LONGEST)
        command = without_directory(command);
    int length = (int)strnlen(command, LONGEST);
    while (length > 0 && (command[length] & 0xc0) == 0x80)
        length--;
    return format("`%.*s%s`", length, command, command[length] ? "..." : "");
}

static const char *how_often(uint64_t times)
{
    return times == 1 ? "once" : counted(times, "time");
}

static const char *speedup(double share)
{
    return share > NEARLY_ALL ? "over 20x"
                              : format(share < 0.5 ? "%.2fx" : "%.2gx", 1 / (1 - share));
}

/* NVML's start counts as cacheable only in a run with --hold-nvml. */
static bool holds_nvml(const struct profile *profile)
{
    for (struct query **query = profile->queries; *query; query++)
        if ((*query)->initialises && (*query)->cacheable && starts_with((*query)->function, "nvml"))
            return true;
    return false;
}

/* So does the driver's, with --snapshot. */
static bool uses_snapshot(const struct profile *profile)
{
    for (struct query **query = profile->queries; *query; query++)
        if ((*query)->cacheable && strcmp((*query)->function, "cuInit") == 0)
            return true;
    return false;
}

static const char *on_cache(const struct evidence *found)
{
    const struct profile *profile = found->profile;
    double share = of_wall(profile, found->time_ns);
    if (profile->mode != MODE_CACHE)
        return format("Caching would save about %s of %s (%s, %s as fast)%s: use `propcache "
                      "run%s`.",
                      duration(found->time_ns), duration(profile->wall_ns), percent(share),
                      speedup(share), where(found), holds_nvml(profile) ? " --hold-nvml" : "");
    uint64_t hits = 0;
    for (struct query **query = profile->queries; *query; query++)
        hits += (*query)->hits;
    return format("The run took %s, with %s. They saved up to %s, which is an upper estimate: "
                  "`propcache compare` measures the gain.",
                  duration(profile->wall_ns), counted(hits, "cache hit"), duration(found->time_ns));
}

static const char *on_restarts(const struct evidence *found)
{
    return format("Opening NVML again %s took %s%s: %s.", how_often(found->nvml_restarts),
                  cost(found), where(found),
                  holds_nvml(found->profile) ? "it could not be held open, so initialise it once"
                                             : "use `propcache run --hold-nvml`");
}

static const char *on_cold_starts(const struct evidence *found)
{
    return format("The driver was started on an idle GPU %s%s. Holding it would save about %s, "
                  "counting the exits: use `propcache run --hold-driver`.",
                  how_often(found->processes), where(found), cost(found));
}

static const char *on_starts(const struct evidence *found)
{
    const char *command = found->command ?: "";
    const char *advice = strstr(command, "__nvcc_device_query")
                             ? "give nvcc the architecture, in place of -arch=native"
                             : "keep the answer, or ask NVML, which starts faster";
    if (is_worth_saying(of_wall(found->profile, found->snapshot_ns)))
        advice = uses_snapshot(found->profile)
                     ? "run it again, since the snapshot lacked the answers this time"
                     : format("use `propcache run --snapshot`, which would save about %s once the "
                              "answers are stored",
                              duration(found->snapshot_ns));
    const char *who = counted(found->processes, "process");
    if (*command)
        who = found->processes > 1 ? format("%s, such as %s,", who, quoted(command))
                                   : quoted(command);
    return format("%s started the driver only to ask. That took %s%s: %s.", who, cost(found),
                  where(found), advice);
}

static const char *on_nvidia_smi(const struct evidence *found)
{
    return format("Running nvidia-smi %s%s took %s: ask NVML in the process, as nvidia-ml-py does.",
                  how_often(found->processes),
                  found->command ? format(" from %s", quoted(found->command)) : "", cost(found));
}

static const char *on_polling(const struct evidence *found)
{
    return format("Polling %s took %s%s: ask less often, since readings are never cached.",
                  what(found), cost(found), where(found));
}

static const char *on_kernels(const struct evidence *found)
{
    return format("Asking about kernels with %s took %s%s: ask once for each kernel, since these "
                  "calls are never cached.",
                  what(found), cost(found), where(found));
}

static const char *on_unreached(const struct evidence *found)
{
    return format("Caching would save about %s in processes that are started without LD_PRELOAD%s: "
                  "pass it on to them, and use `propcache run`.",
                  cost(found), where(found));
}

const struct cause causes[MEASURES] = {
    [SAVED] = {"cache", on_cache, "asking again", "use `propcache run`"},
    [RESTARTING] = {"nvml_restarts", on_restarts, "opening NVML again",
                    "use `propcache run --hold-nvml`"},
    [COLD_START] = {"cold_starts", on_cold_starts, "starting the driver on an idle GPU",
                    "use `propcache run --hold-driver`, or `propcache hold`"},
    [STARTING] = {"driver_starts", on_starts, "starting the driver only to ask",
                  "keep the answer, or ask NVML"},
    [NVIDIA_SMI] = {"nvidia_smi", on_nvidia_smi, "running nvidia-smi", "ask NVML in the process"},
    [POLLING] = {"polling", on_polling, "polling readings", "ask less often"},
    [KERNELS] = {"kernel_queries", on_kernels, "asking about kernels", "ask once for each kernel"},
    [UNREACHED] = {"lost_preload", on_unreached, "asking again without the preload",
                   "pass LD_PRELOAD on"},
};

bool is_worth_saying(double share)
{
    return share >= WORTH_SAYING;
}

const struct finding *find_findings(const struct profile *profile)
{
    struct finding *findings = allocate(MEASURES * sizeof *findings);
    size_t count = 0;
    for (enum measure cause = SAVED; cause < MEASURES; cause++) {
        if (!is_worth_saying(of_wall(profile, profile->ns[cause])))
            continue;
        struct evidence found = gather(profile, cause);
        size_t at = count++;
        /* The holder serves every process, and no answer of its is stale. */
        for (; at > 0 && findings[at - 1].time_ns < found.time_ns &&
               !(cause == STARTING && findings[at - 1].cause == COLD_START);
             at--)
            findings[at] = findings[at - 1];
        findings[at] =
            (struct finding){causes[cause].kind, cause,         found.time_ns,
                             found.place,        found.command, causes[cause].describe(&found)};
    }
    return findings;
}

static const char *small_saving(const struct profile *profile)
{
    return format("caching %s %s", profile->mode == MODE_CACHE ? "saved up to" : "would save about",
                  duration(profile->ns[SAVED]));
}

const char *closing_sentence(const struct profile *profile, const struct finding *findings)
{
    for (const struct finding *finding = findings; finding->kind; finding++)
        if (finding->cause == SAVED)
            return finding->sentence;
    if (findings->kind)
        return findings->sentence;
    struct evidence found = gather(profile, ASKING);
    if (is_worth_saying(of_wall(profile, found.time_ns)))
        return format(
            "Asking with %s took %s%s, and %s of that. The rest goes only by asking less.",
            what(&found), cost(&found), where(&found), small_saving(profile));
    double start_up = profile->ns[SPENT] - found.time_ns;
    return format(
        "There is nothing to gain%s: asking took %s, and %s.%s",
        profile->incomplete ? " in what was recorded" : "", cost(&found), small_saving(profile),
        of_wall(profile, start_up) < WORTH_SAYING
            ? ""
            : format(" Starting the driver and loading code took another %s.", duration(start_up)));
}

const char *larger_cost(const struct profile *profile, const struct finding *findings)
{
    if (!findings->kind || profile->ns[UNCACHED] <= findings->time_ns)
        return NULL;
    struct evidence found = gather(profile, UNCACHED);
    return format("Asking with %s took %s%s: that is not cached, and goes only by asking less.",
                  what(&found), cost(&found), where(&found));
}

const char *after_start_up(const struct profile *profile)
{
    const struct loop *loop = main_loop(profile);
    if (!loop || of_wall(profile, loop->wall_ns) < WORTH_SAYING)
        return NULL;
    double share = loop->saved_ns / loop->wall_ns;
    if (share < of_wall(profile, profile->ns[SAVED]) + WORTH_SAYING)
        return NULL;
    const char *part = share > NEARLY_ALL ? format("over %.0f%%", 100 * NEARLY_ALL)
                                          : format("about %s", percent(share));
    return format("After %s of start-up, the program kept asking for %s. Caching would save "
                  "%s of that part (%s as fast).",
                  duration(loop->start_up_ns), duration(loop->wall_ns), part, speedup(share));
}
