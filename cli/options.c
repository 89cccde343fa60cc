#include "options.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/width.h"
#include "common/settings.h"

#include <argp.h>
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Above every character, so that no option has a short form. */
enum key {
    BEFORE_KEYS = 255,
#define COMMAND(...)
#define OPTION(key, ...) key,
#include "options.def"
    BESIDE,
    HELP,
    USAGE,
    VERSION
};

enum { MOST_COUNT = 1000000 };

#define BIT(key) (1U << ((key)-FORMAT))
#define OF(command) | 1U << (command)

static const struct {
    const char *name, *operands, *purpose;
} commands[] = {
#define COMMAND(id, ...) [id] = {__VA_ARGS__},
#define OPTION(...)
#include "options.def"
};

/* A bit for each command that takes the option. */
static const unsigned commands_of[] = {
    [BESIDE - FORMAT] = 0 OF(HOLD),
    [HELP - FORMAT] = ~0U,
    [VERSION - FORMAT] = 0,
#define COMMAND(...)
#define OPTION(key, name, value, commands, meaning) [(key)-FORMAT] = 0 commands,
#include "options.def"
};

static const char *const formats[] = {"table", "json", "csv", "folded", "trace", "prometheus"};
const char *const dimension_names[] = {"job", "user", "program", "host"};

/* In the order of `enum key`. */
static const struct argp_option option_table[] = {
#define COMMAND(...)
#define OPTION(key, name, value, commands, meaning) {name, key, value, 0, meaning, 0},
#include "options.def"
    {"beside", BESIDE, NULL, OPTION_HIDDEN, NULL, 0},
    {"help", HELP, NULL, 0, "show this help", -1},
    {"usage", USAGE, NULL, OPTION_HIDDEN, NULL, 0},
    {"version", VERSION, NULL, OPTION_HIDDEN, NULL, 0},
    /* These take the rest of their word, so that -hold-driver is not read as -h. */
    {NULL, 'h', "", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0},
    {NULL, '?', "", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0},
    {NULL, 'V', "", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0},
    {0},
};

struct parser {
    struct options options;
    bool has_command;
    unsigned given;
    size_t paths;
};

static bool has_option(enum command command, enum key key)
{
    return commands_of[key - FORMAT] >> command & 1;
}

static char *trimmed(const char *text)
{
    char *copy = format("%s", text + strspn(text, " \t\r\n"));
    for (char *end = strchr(copy, 0); end > copy && isspace((unsigned char)end[-1]);)
        *--end = 0;
    return copy;
}

static _Noreturn void reject(enum key key, const char *takes, const char *value)
{
    fail("--%s takes %s, not \"%s\"", option_table[key - FORMAT].name, takes, value);
}

static enum command parse_command(const char *typed)
{
    for (size_t i = 0; i < COUNT(commands); i++)
        if (strcasecmp(typed, commands[i].name) == 0)
            return i;
    fail("\"%s\" is not run, profile, verify, compare, hold, report, prune, doctor or scan; see "
         "--help",
         typed);
}

static const char *formats_beside_table(enum command command)
{
    return command == REPORT             ? "json, csv, folded, trace or prometheus"
           : has_option(command, CHAINS) ? "json, csv, folded or trace"
                                         : "json or csv";
}

static enum format parse_format(const char *value, enum command command)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if (strcasecmp(value, formats[i]) == 0)
            return i;
    reject(FORMAT, format("table, %s", formats_beside_table(command)), value);
}

/* A bare 0.02 could be meant as 2% or as 0.02%, so the sign is required. */
static double parse_budget(const char *value)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || strcmp(trimmed(end), "%") != 0 || !(number >= 0 && number <= 100))
        reject(BUDGET, "a percentage from 0% to 100%, such as 2% or 0.5%", value);
    return number / 100;
}

static int parse_count(enum key key, const char *value, int most)
{
    char *end;
    long number = strtol(value, &end, 10);
    if (*end || number < 1 || number > most)
        reject(key, format("a whole number from 1 to %d", most), value);
    return (int)number;
}

static enum dimension parse_dimension(const char *typed)
{
    for (enum dimension i = 0; i < DIMENSIONS; i++)
        if (strcasecmp(typed, dimension_names[i]) == 0 ||
            strcasecmp(typed, format("%ss", dimension_names[i])) == 0)
            return i;
    reject(BY, "job, user, program or host, or several with commas", typed);
}

static void add_dimensions(enum dimension *by, const char *value)
{
    char *rest;
    const char *typed = strtok_r(format("%s", value), ", \t", &rest) ?: value;
    for (; typed; typed = strtok_r(NULL, ", \t", &rest)) {
        enum dimension dimension = parse_dimension(typed), *at = by;
        while (*at != DIMENSIONS && *at != dimension)
            at++;
        if (*at == DIMENSIONS)
            at[1] = DIMENSIONS;
        *at = dimension;
    }
}

static int64_t parse_age(enum key key, const char *value)
{
    int64_t ns = 0;
    /* Six months must not be taken for six minutes by a command that removes files. */
    for (const char *at = value; (at = strchr(at, 'M')); at++)
        if ((at == value || !isalpha((unsigned char)at[-1])) && !isalpha((unsigned char)at[1]))
            reject(key, "m for minutes, or d for days, because M could also mean months", value);
    if (parse_duration(span_of(value), &ns))
        return ns;
    if (*value && !value[strspn(value, "0123456789.")])
        reject(key, format("a number with a unit, such as %sd or %sh", value, value), value);
    reject(key, "a length of time in s, m, h, d or w, such as 12h or 7d", value);
}

static void export_setting(enum key key, const char *variable, const char *value)
{
    struct settings settings = DEFAULT_SETTINGS;
    const char *takes = settings_set(&settings, variable, value);
    if (takes)
        reject(key, takes, value);
    setenv(variable, value, true);
}

const char *whole_path(struct span typed)
{
    char path[PATH_MAX];
    if (!settings_path(typed, path, sizeof path))
        fail("the path %.40s... is too long", typed.start);
    return format("%s", path);
}

/* A shell leaves the ~ of --output=~/file alone. */
static const char *with_home(const char *path)
{
    return *span_of(path).start == '~' ? whole_path(span_of(path)) : path;
}

/* Unlike the variable, the option may name a directory that has spaces at its ends. */
static const char *parse_record(const char *value)
{
    struct settings settings = DEFAULT_SETTINGS;
    const char *takes = settings_set(&settings, "PROPCACHE_RECORD", value);
    if (takes)
        reject(RECORD, takes, value);
    if (!settings.record.start)
        unsetenv("PROPCACHE_RECORD");
    return settings.record.start ? with_home(value) : NULL;
}

static void parse_option(struct parser *parser, enum key key, const char *value)
{
    struct options *options = &parser->options;
    const char *typed = trimmed(value);
    if ((key == OUTPUT || key == RECORD) && !*typed)
        reject(key, "a path", value);
    if (key == FORMAT)
        options->format = parse_format(typed, options->command);
    else if (key == OUTPUT)
        options->output = with_home(value);
    else if (key == TOP)
        options->top = parse_count(key, typed, MOST_COUNT);
    else if (key == CHAINS)
        options->chains = true;
    else if (key == RECORD)
        options->record = parse_record(value);
    else if (key == MAX_AGE)
        export_setting(key, "PROPCACHE_MAX_AGE", typed);
    else if (key == SKIP && parser->given & BIT(SKIP))
        export_setting(key, "PROPCACHE_SKIP", format("%s,%s", getenv("PROPCACHE_SKIP"), typed));
    else if (key == SKIP)
        export_setting(key, "PROPCACHE_SKIP", typed);
    else if (key == HOLD_NVML)
        export_setting(key, "PROPCACHE_HOLD_NVML", "1");
    else if (key == CONNECTIONS)
        options->connections = parse_count(key, typed, MOST_CONNECTIONS);
    else if (key == BUDGET)
        options->budget = parse_budget(typed);
    else if (key == RUNS)
        options->runs = parse_count(key, typed, MOST_COUNT);
    else if (key == BY)
        add_dimensions(options->by, typed);
    else if (key == SINCE || key == OLDER_THAN || key == FOR)
        options->age_ns = parse_age(key, typed);
    else if (key == DRY_RUN)
        options->is_dry_run = true;
    else if (key == WHICH_RUN)
        options->run =
            strcasecmp(typed, "all") == 0 ? ALL_RUNS : parse_count(key, typed, MOST_COUNT);
    parser->given |= BIT(key);
}

/* Options may follow a directory, but all that follows a program's name is the program's. */
static void parse_operand(struct parser *parser, struct argp_state *state)
{
    struct options *options = &parser->options;
    char **operand = &state->argv[state->next - 1];
    if (!parser->has_command) {
        options->command = parse_command(*operand);
        parser->has_command = true;
    } else if (takes_paths(options->command)) {
        options->operands[parser->paths++] = *operand;
    } else if (options->command <= COMPARE) {
        options->operands = operand;
        state->next = state->argc;
    } else if (options->command == HOLD) {
        fail("hold runs no program; use `propcache run --hold-driver -- %s`", *operand);
    } else if (options->operands[0]) {
        fail("%s takes one path, and \"%s\" is a second", commands[options->command].name,
             *operand);
    } else {
        options->operands[0] = *operand;
    }
}

static void check(const struct parser *parser)
{
    const struct options *options = &parser->options;
    const char *name = commands[options->command].name;
    for (const struct argp_option *option = option_table; option->name; option++)
        if (parser->given & BIT(option->key) && !has_option(options->command, option->key))
            fail("--%s does not apply to %s", option->name, name);
    if (options->format == FOLDED && !has_option(options->command, CHAINS))
        fail("%s has no stacks to fold; use table, json or csv", name);
    if (options->format == TRACE && !has_option(options->command, CHAINS))
        fail("%s has no timeline; use table, json or csv", name);
    bool sums = options->by[0] != DIMENSIONS;
    if (options->format == PROMETHEUS && options->command != REPORT)
        fail("prometheus is a format of report alone; see `propcache %s --help`", name);
    if (sums && (needs_whole_stacks(options) || options->format == TRACE || options->run > 0))
        fail("--by and prometheus give sums over all runs, and %s is for one run",
             options->run > 0  ? "--run"
             : options->chains ? "--chains"
                               : formats[options->format]);
    if (options->top && options->format != TABLE)
        fail("--top is for tables; %s has every row", formats[options->format]);
    if (options->chains && (options->format == CSV || options->format == TRACE))
        fail("%s has no place for --chains; use table, json or folded", formats[options->format]);
    if (!options->operands[0] && options->command == REPORT)
        fail("report needs a directory of records: propcache report DIR");
    if (!options->operands[0] && options->command == SCAN)
        fail("scan needs a file or a directory: propcache scan PATH...");
    if (options->command == PRUNE && (!options->operands[0] || options->age_ns < 0))
        fail("prune needs an age and a directory: propcache prune --older-than 7d DIR");
    if (!options->operands[0] && options->command <= COMPARE)
        fail("%s needs a program: propcache %s -- CMD...", name, name);
}

static struct argp general_help(void)
{
    const char *text = "Cache a program's GPU device queries, and show what they cost.\n";
    for (size_t i = 0; i < COUNT(commands); i++)
        text = format("%s\n  %-8s  %s", text, commands[i].name, commands[i].purpose);
    return (struct argp){
        .args_doc = "COMMAND [OPTION...] ...\nCOMMAND --help\n--version",
        .doc = format("%s\vThe exit status is the program's own; 1 for a failed verify or budget; "
                      "125 if propcache fails; 126 if CMD cannot be run; 127 if it is not found.",
                      text)};
}

static struct argp help_of(enum command command)
{
    struct argp_option *own = allocate(sizeof option_table), *end = own;
    for (const struct argp_option *option = option_table; option->name; option++)
        if (has_option(command, option->key) && (option->key != STATS || command == RUN))
            *end++ = *option;
    if (has_option(command, CHAINS))
        own->doc = format("table (the default), %s", formats_beside_table(command));
    return (struct argp){own, NULL, commands[command].operands,
                         format("%s: %s", commands[command].name, commands[command].purpose)};
}

/* Of the command, if one has been named. Only a variable tells argp the width. */
static _Noreturn void show_help(const struct parser *parser, FILE *file, unsigned parts)
{
    enum { ARGP_WIDTH = 80, LEAST_WIDTH = 40 };
    int width = terminal_width(fileno(file));
    if (width < ARGP_WIDTH)
        setenv("ARGP_HELP_FMT",
               format("rmargin=%d,long-opt-col=2,opt-doc-col=20,usage-indent=4",
                      (width < LEAST_WIDTH ? LEAST_WIDTH : width) - 1),
               false);
    enum command command = parser->options.command;
    struct argp help = parser->has_command ? help_of(command) : general_help();
    argp_help(&help, file, parts,
              parser->has_command ? format("propcache %s", commands[command].name) : "propcache");
    exit(file == stdout ? EXIT_SUCCESS : EXIT_OWN_FAILURE);
}

static error_t parse(int key, char *value, struct argp_state *state)
{
    if (key >= FORMAT && key < HELP)
        parse_option(state->input, key, value ? value : "");
    else if (key == ARGP_KEY_ARG)
        parse_operand(state->input, state);
    else if (key == ARGP_KEY_NO_ARGS)
        show_help(state->input, stderr, ARGP_HELP_STD_HELP);
    else if (value && (key == 'h' || key == '?' || key == 'V'))
        fail("\"-%c%s\" is no option; a long one starts with two dashes", key, value);
    else if (key >= HELP && key <= VERSION &&
             strcmp(state->argv[state->next - 1] + 2, option_table[key - FORMAT].name) != 0)
        /* argp takes any start of a name, and these would exit with 0 and run nothing. */
        fail("\"%s\" is no option; see --help", state->argv[state->next - 1]);
    else if (key == HELP || key == 'h' || key == '?')
        show_help(state->input, stdout, ARGP_HELP_STD_HELP);
    else if (key == USAGE)
        show_help(state->input, stdout, ARGP_HELP_USAGE);
    else if (key == VERSION || key == 'V')
        exit(puts("propcache " PROPCACHE_VERSION) < 0 ? EXIT_OWN_FAILURE : EXIT_SUCCESS);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

struct options parse_options(int argc, char **argv)
{
    struct parser parser = {.options = {.argv = argv,
                                        .operands = allocate((argc + 1) * sizeof(char *)),
                                        .budget = -1,
                                        .age_ns = -1,
                                        .by = {DIMENSIONS},
                                        .runs = 5}};
    const struct argp argp = {option_table, parse};
    argp_err_exit_status = EXIT_OWN_FAILURE;
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER | ARGP_NO_HELP, NULL, &parser);
    if (parser.options.format == PROMETHEUS && !(parser.given & BIT(BY)))
        add_dimensions(parser.options.by, "host");
    check(&parser);
    parser.options.wants_report =
        parser.given & (BIT(FORMAT) | BIT(OUTPUT) | BIT(TOP) | BIT(CHAINS) | BIT(BUDGET) |
                        BIT(STRICT) | BIT(STATS));
    parser.options.holds_driver = parser.given & BIT(HOLD_DRIVER);
    parser.options.is_beside = parser.given & BIT(BESIDE);
    parser.options.is_strict = parser.given & BIT(STRICT);
    return parser.options;
}

void export_connections(const struct options *options)
{
    if (options->connections)
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", format("%d", options->connections), true);
}
