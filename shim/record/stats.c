#include "stats.h"

#include "base/process.h"
#include "base/say.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct duration {
    char text[32];
};

/* In integers, since the host's locale may write a decimal comma. */
static struct duration duration(uint64_t ns)
{
    static const char units[][4] = {"us", "ms", "s"};
    unsigned unit = 0;
    uint64_t tenths = ns / 100;
    for (; tenths >= 10000 && unit < 2; unit++)
        tenths /= 1000;
    struct duration result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 ".%u %s", tenths / 10,
             (unsigned)(tenths % 10), units[unit]);
    return result;
}

static void print_function(const struct record *source, const char *name)
{
    struct record_row sum = {0};
    for (uint32_t i = 0; i < source->header.rows; i++) {
        const struct record_row *row = &source->rows[i];
#define ADD(counter) sum.counter += __atomic_load_n(&row->counter, __ATOMIC_RELAXED)
        if (strcmp(source->text + row->function, name) == 0)
            ADD(count), ADD(hits), ADD(repeats), ADD(mismatches), ADD(changes), ADD(time_ns),
                ADD(saved_ns);
    }
    if (!sum.count)
        return;
    if (settings.mode == MODE_PROFILE && !sum.time_ns)
        say("%s: %" PRIu64 " calls, inside other queries", name, sum.count);
    else if (settings.mode == MODE_PROFILE)
        say("%s: %" PRIu64 " calls, %s, of which caching would save %s", name, sum.count,
            duration(sum.time_ns).text, duration(sum.saved_ns).text);
    else if (settings.mode == MODE_VERIFY)
        say("%s: %" PRIu64 " calls, %" PRIu64 " compared, %" PRIu64 " mismatches, %" PRIu64
            " live changes",
            name, sum.count, sum.repeats, sum.mismatches, sum.changes);
    else
        say("%s: %" PRIu64 " calls, %" PRIu64 " hits, %s saved", name, sum.count, sum.hits,
            duration(sum.saved_ns).text);
}

void stats_print(const struct record *source)
{
    bool was_called[FUNCTION_COUNT + 1] = {0};
    for (uint32_t i = 0; i < source->header.rows; i++)
        was_called[function_named(source->text + source->rows[i].function)] = true;
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        if (was_called[function])
            print_function(source, function_name(function));
    print_function(source, "other");
}
