/* A piece of what a user typed, and reading words and numbers off its front.
 * There is no strtod, isspace or strcasecmp here, because they follow the host's locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SPACES " \t\r\n"

struct span {
    const char *start, *end;
};

static inline bool span_is_empty(struct span text)
{
    return text.start == text.end;
}

static inline struct span span_trimmed(struct span text)
{
    while (text.start < text.end && strchr(SPACES, text.start[0]))
        text.start++;
    while (text.start < text.end && strchr(SPACES, text.end[-1]))
        text.end--;
    return text;
}

static inline struct span span_of(const char *text)
{
    return span_trimmed((struct span){text, text + strlen(text)});
}

static inline int ascii_lower(int c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Takes `name` off the front of `text`. Case and underscores do not count, so that CLOCK_RATE
 * and ClockRate are one name. */
static inline bool span_take(struct span *text, const char *name)
{
    const char *at = text->start;
    for (; *name; name++) {
        while (at < text->end && *at == '_')
            at++;
        if (*name != '_' && (at == text->end || ascii_lower(*at++) != ascii_lower(*name)))
            return false;
    }
    text->start = at;
    return true;
}

static inline bool span_is(struct span text, const char *name)
{
    return span_take(&text, name) && span_is_empty(text);
}

/* Takes all characters from `first` to `last`, in either case, off the front. */
static inline struct span span_take_all(struct span *text, char first, char last)
{
    const char *start = text->start;
    while (text->start < text->end && ascii_lower(*text->start) >= first &&
           ascii_lower(*text->start) <= last)
        text->start++;
    return (struct span){start, text->start};
}

/* a * b + c, or INT64_MAX if that is less. */
static inline int64_t saturating_multiply_add(int64_t a, int64_t b, int64_t c)
{
    int64_t result;
    bool overflow =
        __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result);
    return overflow ? INT64_MAX : result;
}
