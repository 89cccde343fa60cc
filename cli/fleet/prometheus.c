/* The text format that node_exporter's textfile collector reads. All are gauges, because they fall
 * when records are pruned or leave the time of --since. */
#include "fleet/formats.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define SUM(field) offsetof(struct sums, field)

static const struct metric {
    const char *name;
    size_t offset;
    enum { WHOLE, SECONDS } unit;
    const char *help;
} metrics[] = {
    {"runs", SUM(runs), WHOLE, "Recorded runs."},
    {"processes", SUM(processes), WHOLE, "Recorded processes."},
    {"calls", SUM(count), WHOLE, "Queries that the programs made."},
    {"hits", SUM(hits), WHOLE, "Queries that the cache answered."},
    {"wall_seconds", SUM(wall_ns), SECONDS, "Wall time of the runs."},
    {"query_seconds", SUM(time_ns), SECONDS, "Time in queries; that of cheap calls is sampled."},
    {"estimated_saved_seconds", SUM(saved_ns), SECONDS,
     "Estimate of the time that the cache saved."},
    {"estimated_savable_seconds", SUM(savable_ns), SECONDS,
     "Estimate of the time that the cache would save where it was off."},
};

static void write_heading(FILE *file, const char *name, const char *help)
{
    fprintf(file, "# HELP propcache_%s %s\n# TYPE propcache_%s gauge\n", name, help, name);
}

static void write_label(FILE *file, const char *name, const char *value)
{
    fprintf(file, ",%s=\"", name);
    for (value = printable(value, ""); *value; value++) {
        if (*value == '"' || *value == '\\')
            fputc('\\', file);
        fputc(*value, file);
    }
    fputc('"', file);
}

/* The label `by` keeps files of different sums apart, so that they can share a directory. */
static void open_series(FILE *file, const char *name, const struct fleet *fleet)
{
    fprintf(file, "propcache_%s{by=\"", name);
    for (const enum dimension *by = fleet->by; *by < DIMENSIONS; by++)
        fprintf(file, "%s%s", by == fleet->by ? "" : ",", dimension_names[*by]);
    fputc('"', file);
}

/* `job` is Prometheus's own label, for what it scraped. */
static void write_names(FILE *file, const struct fleet *fleet, const struct group *group)
{
    for (const enum dimension *by = fleet->by; *by < DIMENSIONS; by++)
        write_label(file, *by == BY_JOB ? "batch_job" : dimension_names[*by],
                    group->names[*by] ?: "");
}

static void close_with_seconds(FILE *file, double ns)
{
    fprintf(file, "} %" PRId64 ".%09" PRId64 "\n", whole(ns) / 1000000000, whole(ns) % 1000000000);
}

static void write_metric(FILE *file, const struct fleet *fleet, const struct metric *metric)
{
    write_heading(file, metric->name, metric->help);
    for (struct group **group = fleet->groups; *group; group++) {
        const void *value = (const char *)&(*group)->sums + metric->offset;
        open_series(file, metric->name, fleet);
        write_names(file, fleet, *group);
        if (metric->unit == SECONDS)
            close_with_seconds(file, *(const double *)value);
        else
            fprintf(file, "} %" PRIu64 "\n", *(const uint64_t *)value);
    }
}

static void write_findings(FILE *file, const struct fleet *fleet)
{
    static const char name[] = "estimated_finding_seconds";
    write_heading(file, name, "Estimate of the cost of each kind of finding.");
    for (struct group **group = fleet->groups; *group; group++)
        for (enum measure cause = SAVED; cause < MEASURES; cause++)
            if (finding_ns(*group, cause) > 0) {
                open_series(file, name, fleet);
                write_names(file, fleet, *group);
                write_label(file, "finding", causes[cause].kind);
                close_with_seconds(file, finding_ns(*group, cause));
            }
}

static void write_fact(FILE *file, const struct fleet *fleet, const char *name, uint64_t value,
                       const char *help)
{
    write_heading(file, name, help);
    open_series(file, name, fleet);
    fprintf(file, "} %" PRIu64 "\n", value);
}

void write_prometheus(const struct output *output, const struct fleet *fleet)
{
    for (size_t i = 0; i < COUNT(metrics); i++) {
        const void *mark = mark_memory();
        write_metric(output->file, fleet, &metrics[i]);
        release_memory_since(mark);
    }
    write_findings(output->file, fleet);
    write_fact(output->file, fleet, "wrong_answers", fleet->mismatches,
               "Cached answers that verify found wrong.");
    write_fact(output->file, fleet, "incomplete", fleet->listing.gap != NULL,
               "1 if queries are known to be missing from these sums.");
}
