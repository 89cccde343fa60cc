/* parse VARIABLE VALUE...: prints what the settings' parser makes of each value. */
#include "common/settings.h"

#include <stdio.h>

static void print(const struct settings *settings)
{
    printf("%s %lld %d", mode_name(settings->mode), (long long)settings->max_age_ns,
           settings->stats);
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        if (settings->skip_function[function])
            printf(" %s", function_name(function));
    for (int attribute = 0; attribute < ATTRIBUTE_SLOTS; attribute++)
        if (settings->skip_attribute[attribute])
            printf(" %d", attribute);
    if (settings->record.start)
        printf(" [%.*s]", (int)(settings->record.end - settings->record.start),
               settings->record.start);
    putchar('\n');
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        struct settings settings = DEFAULT_SETTINGS;
        if (settings_set(&settings, argv[1], argv[i]))
            puts("refused");
        else
            print(&settings);
    }
}
