#include "stats.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/message.h"
#include "counters.h"

#include <inttypes.h>
#include <stdio.h>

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

static void add_totals(struct record_totals *sum, const struct record_totals *totals)
{
#define ADD(counter) sum->counter += __atomic_load_n(&totals->counter, __ATOMIC_RELAXED)
    ADD(count), ADD(hits), ADD(repeats), ADD(mismatches), ADD(changes), ADD(time_ns), ADD(saved_ns);
}

static void print_function(struct record_totals sum, const char *name)
{
    if (!sum.count)
        return;
    if (settings.mode == MODE_PROFILE && !sum.time_ns)
        print_message("%s: %" PRIu64 " calls, inside other queries", name, sum.count);
    else if (settings.mode == MODE_PROFILE)
        print_message("%s: %" PRIu64 " calls, %s, of which caching would save about %s", name,
                      sum.count, duration(sum.time_ns).text, duration(sum.saved_ns).text);
    else if (settings.mode == MODE_VERIFY)
        print_message("%s: %" PRIu64 " calls, %" PRIu64 " compared, %" PRIu64
                      " mismatches, %" PRIu64 " live changes",
                      name, sum.count, sum.repeats, sum.mismatches, sum.changes);
    else
        print_message("%s: %" PRIu64 " calls, %" PRIu64 " hits, about %s saved", name, sum.count,
                      sum.hits, duration(sum.saved_ns).text);
}

void stats_print(void)
{
    struct record_totals *sums = counters ? memory_take(FUNCTION_COUNT * sizeof *sums) : NULL;
    if (!sums || !lock_take(RECORD_LOCK))
        return;
    for (const struct counter *counter = counters->newest; counter; counter = counter->older)
        add_totals(&sums[counter_function(counter)], counter->totals);
    lock_release(RECORD_LOCK);
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        print_function(sums[function], function_name(function));
    struct record_totals other = {0};
    add_totals(&other, counters->other.totals);
    print_function(other, "other");
}

void stats_tell_of_mismatch(enum function function, const struct record_totals *totals)
{
    static atomic_bool was_told[FUNCTION_COUNT];
    if (atomic_exchange(&was_told[function], true))
        return;
    const char *attribute = entries_text(record, totals->attribute);
    print_message("mismatch: %s%s%s gave another answer than the cache would have",
                  function_name(function), *attribute ? " " : "", attribute);
}
