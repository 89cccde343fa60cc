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

static const struct {
    char name[63];
    uint8_t number;
} attributes[] = {
#define ATTRIBUTE(name, number) {#name, number},
#include "cuda_attributes.h"
};

const char *mode_name(enum mode mode)
{
    return mode_names[mode];
}

const char *attribute_name(unsigned attribute)
{
    for (size_t i = 0; i < COUNT(attributes); i++)
        if (attributes[i].number == attribute)
            return attributes[i].name;
    return NULL;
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

/* Takes `word` off the front of `text`. Case and underscores do not count, so that CLOCK_RATE
 * and ClockRate are one name. */
static bool take(struct span *text, const char *word)
{
    const char *at = text->start;
    for (; *word; word++) {
        while (at < text->end && *at == '_')
            at++;
        if (*word != '_' && (at == text->end || lower(*at++) != lower(*word)))
            return false;
    }
    text->start = at;
    return true;
}

static bool is(struct span text, const char *word)
{
    return take(&text, word) && text.start == text.end;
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

static bool parse_max_age(struct settings *settings, struct span text)
{
    if (is(text, "forever")) {
        settings->max_age_ns = FOREVER;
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
    settings->max_age_ns = age;
    return true;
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

static bool parse_stats(struct settings *settings, struct span text)
{
    if (is(text, "1") || is(text, "on") || is(text, "true") || is(text, "yes"))
        settings->stats = STATS_ON;
    else if (is(text, "0") || is(text, "off") || is(text, "false") || is(text, "no"))
        settings->stats = STATS_OFF;
    else
        return false;
    return true;
}

static bool skip_attribute(struct settings *settings, struct span word)
{
    int64_t number;
    if (take_number(&word, &number))
        return word.start == word.end && number < ATTRIBUTE_LIMIT &&
               (settings->skip_attribute[number] = true);
    if (!take(&word, "CU_DEVICE_ATTRIBUTE_"))
        take(&word, "cudaDevAttr");
    for (size_t i = 0; i < COUNT(attributes); i++)
        if (is(word, attributes[i].name))
            return settings->skip_attribute[attributes[i].number] = true;
    return false;
}

/* Source code says cudaGetDeviceProperties where the symbol ends in _v2, so both are meant. */
static bool skip_function(struct settings *settings, struct span word)
{
    bool known = false;
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        const struct function_info *info = function_info(function);
        char plain[sizeof info->name] = {0};
        memcpy(plain, info->name, strcspn(info->name, "_"));
        if (is(word, info->name) || is(word, plain))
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
        struct span word = {text.start, text.start + strcspn(text.start, ",;:" SPACES)};
        if (word.start < word.end && !skip_function(settings, word) &&
            !skip_attribute(settings, word))
            return false;
        text.start = word.end + (word.end < text.end);
    }
    return true;
}

static bool parse_record(struct settings *settings, struct span text)
{
    settings->record = text.start;
    settings->record_length = text.end - text.start;
    return true;
}

#define VARIABLES(X)                                                                            \
    X("PROPCACHE_MODE", parse_mode, "cache, profile, verify or off")                            \
    X("PROPCACHE_MAX_AGE", parse_max_age, "a time such as 250ms, 1.5s or 5m, or 0, or forever") \
    X("PROPCACHE_SKIP", parse_skip,                                                             \
      "intercepted functions and CUDA attributes, such as cudaGetDevice,CLOCK_RATE,36")         \
    X("PROPCACHE_STATS", parse_stats, "1 or 0")                                                 \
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
    static const char variables[][20] = {VARIABLES(NAME)};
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
