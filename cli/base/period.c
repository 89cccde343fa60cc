#include "base/period.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const char spaces[] = " \t\r\n", digits[] = "0123456789";

/* Returns 0 if the word is no unit. */
static double seconds_in(const char *word)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {
        {" s sec secs second seconds ", 1},   {" m min mins minute minutes ", 60},
        {" h hr hrs hour hours ", 3600},      {" d day days ", 86400},
        {" w wk wks week weeks ", 7 * 86400},
    };
    for (size_t i = 0; i < COUNT(units); i++)
        if (strcasestr(units[i].names, format(" %s ", word)))
            return units[i].seconds;
    return 0;
}

static char *take(const char **text, size_t length)
{
    char *taken = format("%.*s", (int)length, *text);
    *text += length + strspn(*text + length, spaces);
    return taken;
}

static size_t letters_at(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    return length;
}

const char *parse_period(const char *text, int64_t *ns)
{
    static const char usual[] = "a length of time in s, m, h, d or w, such as 12h or 7d";
    double seconds = 0;
    take(&text, 0);
    do {
        char *end, *number = take(&text, strspn(text, format("%s.", digits)));
        double count = strtod(number, &end);
        const char *unit = take(&text, letters_at(text));
        if (end == number || *end)
            return usual;
        /* Six months must not be taken for six minutes by a command that removes files. */
        if (strcmp(unit, "M") == 0)
            return "m for minutes, or d for days, because M could also mean months";
        if (!*unit && !*text && count > 0)
            return format("a number with a unit, such as %sd or %sh", number, number);
        if (!seconds_in(unit) && (*unit || *text))
            return usual;
        seconds += count * seconds_in(unit);
        take(&text, *text == ',');
    } while (*text && strcasecmp(text, "ago") != 0);
    *ns = whole(seconds * 1e9);
    return NULL;
}
