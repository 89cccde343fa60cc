/* No strtod, isspace or strcasecmp here: they follow the host's locale. */
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SPACES " \t\r\n"

struct span {
    const char *start, *end;
};

static const char mode_names[][8] = {"cache", "profile", "verify", "off"};

const char *mode_name(enum mode mode)
{
    return mode_names[mode];
}

static struct span trimmed(struct span text)
{
    while (text.start < text.end && strchr(SPACES, text.start[0]))
        text.start++;
    while (text.start < text.end && strchr(SPACES, text.end[-1]))
        text.end--;
    return text;
}

static int lower(int c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Takes `name` off the front of `text`. Case and underscores do not count, so that CLOCK_RATE
 * and ClockRate are one name. */
static bool take(struct span *text, const char *name)
{
    const char *at = text->start;
    for (; *name; name++) {
        while (at < text->end && *at == '_')
            at++;
        if (*name != '_' && (at == text->end || lower(*at++) != lower(*name)))
            return false;
    }
    text->start = at;
    return true;
}

static bool is(struct span text, const char *name)
{
    return take(&text, name) && text.start == text.end;
}

static bool take_digit(struct span *text, int *digit)
{
    if (text->start == text->end || *text->start < '0' || *text->start > '9')
        return false;
    *digit = *text->start++ - '0';
    return true;
}

/* Saturates at FOREVER. */
static int64_t multiply_add(int64_t a, int64_t b, int64_t c)
{
    int64_t result;
    bool overflow =
        __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result);
    return overflow ? FOREVER : result;
}

static bool take_number(struct span *text, int64_t *number)
{
    const char *start = text->start;
    *number = 0;
    for (int digit; take_digit(text, &digit);)
        *number = multiply_add(*number, 10, digit);
    return text->start > start;
}

static int64_t unit_ns(struct span text)
{
    static const struct {
        char name[4];
        int64_t ns;
    } units[] = {
        {"ns", 1},           {"us", 1000},       {"ms", 1000000},      {"s", 1000000000},
        {"sec", 1000000000}, {"m", 60000000000}, {"min", 60000000000}, {"h", 3600000000000}};
    for (size_t i = 0; i < COUNT(units); i++)
        if (is(text, units[i].name))
            return units[i].ns;
    return 0;
}

static bool parse_age(int64_t *age_ns, struct span text)
{
    if (is(text, "forever")) {
        *age_ns = FOREVER;
        return true;
    }
    int64_t whole, decimals = 0;
    bool has_digits = take_number(&text, &whole);
    struct span fraction = {0};
    if (text.start < text.end && *text.start == '.') {
        fraction.start = ++text.start;
        has_digits |= take_number(&text, &decimals);
        fraction.end = text.start;
    }
    int64_t unit = unit_ns(trimmed(text));
    bool bare_zero = whole == 0 && decimals == 0 && text.start == text.end;
    if (!has_digits || !(unit || bare_zero))
        return false;

    int64_t age = multiply_add(whole, unit, 0);
    for (int digit; take_digit(&fraction, &digit);)
        age = multiply_add(digit, unit /= 10, age);
    *age_ns = age;
    return true;
}

static bool parse_max_age(struct settings *settings, struct span text)
{
    return parse_age(&settings->max_age_ns, text);
}

static bool parse_snapshot_age(struct settings *settings, struct span text)
{
    return parse_age(&settings->snapshot_age_ns, text);
}

static bool parse_mode(struct settings *settings, struct span text)
{
    for (size_t mode = 0; mode < COUNT(mode_names); mode++)
        if (is(text, mode_names[mode])) {
            settings->mode = mode;
            return true;
        }
    return false;
}

static bool parse_switch(bool *is_on, struct span text)
{
    *is_on = is(text, "1") || is(text, "on") || is(text, "true") || is(text, "yes");
    return *is_on || is(text, "0") || is(text, "off") || is(text, "false") || is(text, "no");
}

static bool parse_stats(struct settings *settings, struct span text)
{
    bool is_on;
    if (!parse_switch(&is_on, text))
        return false;
    settings->stats = is_on ? STATS_ON : STATS_OFF;
    return true;
}

static bool parse_hold_nvml(struct settings *settings, struct span text)
{
    return parse_switch(&settings->hold_nvml, text);
}

/* A number that no kept answer has is accepted all the same, because a report can print it. */
static bool skip_number(struct settings *settings, struct span item)
{
    bool is_hexadecimal = take(&item, "0x"), is_negative = !is_hexadecimal && take(&item, "-");
    const char *digits = "0123456789abcdef", *digit;
    int64_t number = 0, base = is_hexadecimal ? 16 : 10;
    if (item.start == item.end)
        return false;
    for (; item.start < item.end; item.start++) {
        if (!(digit = memchr(digits, lower(*item.start), base)))
            return false;
        number = multiply_add(number, base, digit - digits);
    }
    unsigned slot = attribute_slot(is_hexadecimal ? OPENCL_PARAMETER : CUDA_ATTRIBUTE, number);
    if (slot != NO_SLOT && !is_negative && number <= UINT32_MAX)
        settings->skip_attribute[slot] = true;
    return number <= UINT32_MAX;
}

static bool skip_attribute(struct settings *settings, struct span item)
{
    bool is_cuda = take(&item, "CU_DEVICE_ATTRIBUTE_") || take(&item, "cudaDevAttr");
    for (const struct attribute *at = attribute_rows; at < attribute_rows + ATTRIBUTE_ROWS; at++)
        if (is(item, at->name) && (!is_cuda || at->names == CUDA_ATTRIBUTE))
            return settings->skip_attribute[attribute_slot(at->names, at->number)] = true;
    return false;
}

/* Source code says cudaGetDeviceProperties where the symbol ends in _v2, so both are meant. */
static bool skip_function(struct settings *settings, struct span item)
{
    bool known = is(item, "other"); /* a report's row for the calls that found no room */
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        const char *name = function_name(function);
        char plain[80] = {0};
        memcpy(plain, name, strcspn(name, "_"));
        if (is(item, name) || is(item, plain))
            known = settings->skip_function[function] = true;
    }
    /* This one is only timed: its answers are kept in the driver. */
    settings->skip_function[FN_cuDeviceGetAttribute] |=
        settings->skip_function[FN_cudaDeviceGetAttribute];
    return known;
}

static bool parse_skip(struct settings *settings, struct span text)
{
    while (text.start < text.end) {
        struct span item = {text.start, text.start + strcspn(text.start, ",;:" SPACES)};
        if (item.start < item.end && !skip_number(settings, item) &&
            !skip_attribute(settings, item) && !skip_function(settings, item))
            return false;
        text.start = item.end + (item.end < text.end);
    }
    return true;
}

static bool parse_record(struct settings *settings, struct span text)
{
    settings->record = text.start;
    settings->record_length = text.end - text.start;
    return true;
}

static bool parse_snapshot(struct settings *settings, struct span text)
{
    bool is_switch = parse_switch(&settings->snapshot, text);
    settings->snapshot |= !is_switch;
    settings->snapshot_directory = is_switch ? NULL : text.start;
    settings->snapshot_directory_length = text.end - text.start;
    return true;
}

#define VARIABLES(X)                                                                               \
    X("PROPCACHE_MODE", parse_mode, "cache, profile, verify or off")                               \
    X("PROPCACHE_MAX_AGE", parse_max_age, "a time such as 250ms, 1.5s or 5m, or 0, or forever")    \
    X("PROPCACHE_SKIP", parse_skip,                                                                \
      "intercepted functions and attributes, such as cudaGetDevice,CLOCK_RATE,36")                 \
    X("PROPCACHE_STATS", parse_stats, "1 or 0")                                                    \
    X("PROPCACHE_HOLD_NVML", parse_hold_nvml, "1 or 0")                                            \
    X("PROPCACHE_SNAPSHOT", parse_snapshot, "1, 0 or a directory")                                 \
    X("PROPCACHE_SNAPSHOT_AGE", parse_snapshot_age, "a time such as 30s or 10m, or 0, or forever") \
    X("PROPCACHE_RECORD", parse_record, "a directory")

const char *settings_set(struct settings *settings, const char *variable, const char *value)
{
    struct span text = trimmed((struct span){value, value + strlen(value)});
#define SET(name, parse, takes)                                                         \
    if (text.start < text.end && strcmp(variable, name) == 0 && !parse(settings, text)) \
        return takes;
    VARIABLES(SET)
    return NULL;
}

bool settings_from_environment(struct settings *settings, char *message, size_t size)
{
#define NAME(name, ...) name,
    static const char variables[][24] = {VARIABLES(NAME)};
    *settings = DEFAULT_SETTINGS;
    for (size_t i = 0; i < COUNT(variables); i++) {
        const char *value = secure_getenv(variables[i]);
        const char *takes = value ? settings_set(settings, variables[i], value) : NULL;
        if (takes) {
            snprintf(message, size, "%s takes %s, not \"%.80s\"", variables[i], takes, value);
            return false;
        }
    }
    return true;
}
