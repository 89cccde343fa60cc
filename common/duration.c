#include "duration.h"

#define SECOND INT64_C(1000000000)

/* 0 if the word is no unit. */
static int64_t unit_ns(struct span word)
{
    static const struct {
        char names[5][8];
        int64_t ns;
    } units[] = {
        {{"ns"}, 1},
        {{"us"}, 1000},
        {{"ms"}, 1000000},
        {{"s", "sec", "secs", "second", "seconds"}, SECOND},
        {{"m", "min", "mins", "minute", "minutes"}, 60 * SECOND},
        {{"h", "hr", "hrs", "hour", "hours"}, 3600 * SECOND},
        {{"d", "day", "days"}, 86400 * SECOND},
        {{"w", "wk", "wks", "week", "weeks"}, 7 * 86400 * SECOND},
    };
    for (size_t i = 0; !span_is_empty(word) && i < sizeof units / sizeof *units; i++)
        for (size_t j = 0; j < sizeof units->names / sizeof *units->names; j++)
            if (span_is(word, units[i].names[j]))
                return units[i].ns;
    return 0;
}

/* Takes a number and its unit off the front, and adds them to the sum. */
static bool add_term(struct span *text, int64_t *sum)
{
    struct span whole = span_take_all(text, '0', '9'), fraction = {0};
    if (!span_is_empty(*text) && *text->start == '.') {
        text->start++;
        fraction = span_take_all(text, '0', '9');
    }
    if (span_is_empty(whole) && span_is_empty(fraction))
        return false;
    *text = span_trimmed(*text);
    bool is_bare = span_is_empty(*text), is_zero = true;
    int64_t unit = unit_ns(span_take_all(text, 'a', 'z')), count = 0;
    for (const char *digit = whole.start; digit < whole.end; digit++)
        count = saturating_multiply_add(count, 10, *digit - '0');
    *sum = saturating_multiply_add(count, unit, *sum);
    int64_t place = unit;
    for (const char *digit = fraction.start; digit < fraction.end; digit++) {
        *sum = saturating_multiply_add(*digit - '0', place /= 10, *sum);
        is_zero &= *digit == '0';
    }
    return unit || (is_bare && count == 0 && is_zero);
}

bool parse_duration(struct span text, int64_t *ns)
{
    int64_t sum = 0;
    if (span_is(text, "forever")) {
        *ns = FOREVER;
        return true;
    }
    do {
        if (!add_term(&text, &sum))
            return false;
        text = span_trimmed(text);
        span_take(&text, ",");
        text = span_trimmed(text);
    } while (!span_is_empty(text) && !span_is(text, "ago"));
    *ns = sum;
    return true;
}
