// One row for each option; parsing, checking and the help all come from those.
#include "cli/options.h"

#include "analysis/costs/costs.h"
#include "analysis/doctor/ignore.h"
#include "engine/installation.h"

#include <getopt.h>
#include <stdio.h>

enum { FIRST_LONG_OPTION = 256, MOST_DEMO_APPS = 200000, MOST_LOAD = 1000 };

typedef enum { TAKES_NOTHING, TAKES_TEXT, TAKES_TEXTS, TAKES_COUNT, TAKES_SECONDS, TAKES_FACTOR } Takes;

typedef struct {
    const char *name;
    const char *value; // its name in the help; in brackets if it is optional
    const char *help;
    Takes takes;
    size_t offset;
    char letter;
    const char *commands; // those that take it; NULL for all
    double least, most;
} Option;

#define INTO(member) offsetof(Options, member)
#define TABLES "overview shards queues apps cache scalers costs errors"
#define ACTIONS "refresh sync terminate"

static const Option OPTIONS[] = {
    {.name = "kubeconfig",
     .value = "FILE",
     .help = "instead of $KUBECONFIG or ~/.kube/config",
     .takes = TAKES_TEXT,
     .offset = INTO(kubeconfig)},
    {.name = "context",
     .value = "NAME",
     .help = "instead of the current context",
     .takes = TAKES_TEXT,
     .offset = INTO(context)},
    {.name = "namespace",
     .value = "NAME",
     .help = "of the Argo CD installation; found if not given",
     .takes = TAKES_TEXT,
     .offset = INTO(namespace),
     .letter = 'n'},
    {.name = "as", .value = "USER", .help = "impersonate a user", .takes = TAKES_TEXT, .offset = INTO(as)},
    {.name = "as-group",
     .value = "GROUP",
     .help = "and a group; may be repeated",
     .takes = TAKES_TEXTS,
     .offset = INTO(as_groups)},
    {.name = "request-timeout",
     .value = "TIME",
     .help = "give up on a silent request (15s; 0 for never)",
     .takes = TAKES_SECONDS,
     .offset = INTO(request_timeout),
     .most = DAY},
    {.name = "redis",
     .value = "HOST:PORT",
     .help = "connect to Redis there",
     .takes = TAKES_TEXT,
     .offset = INTO(redis)},
    {.name = "interval",
     .value = "TIME",
     .help = "between polls, at the least (5s)",
     .takes = TAKES_SECONDS,
     .offset = INTO(interval),
     .least = 0.1,
     .most = HOUR},
    {.name = "read-only",
     .help = "make every write impossible",
     .takes = TAKES_NOTHING,
     .offset = INTO(read_only)},
    {.name = "write",
     .help = "allow writes under Argo CD's own service account",
     .takes = TAKES_NOTHING,
     .offset = INTO(write)},
    {.name = "theme",
     .value = "NAME",
     .help = "a theme's name, or its file",
     .takes = TAKES_TEXT,
     .offset = INTO(theme)},
    {.name = "ascii", .help = "draw with ASCII only", .takes = TAKES_NOTHING, .offset = INTO(ascii)},
    {.name = "output",
     .value = "FORMAT",
     .help = "table, json or prometheus",
     .takes = TAKES_TEXT,
     .offset = INTO(output),
     .letter = 'o'},
    {.name = "demo",
     .value = "[=NAME]",
     .help = "a simulated cluster; NAME is a scenario or its file",
     .takes = TAKES_TEXT,
     .offset = INTO(demo)},
    {.name = "demo-apps",
     .value = "N",
     .help = "how many apps the demo has",
     .takes = TAKES_COUNT,
     .offset = INTO(demo_apps),
     .least = 1,
     .most = MOST_DEMO_APPS},
    {.name = "demo-steps",
     .value = "N",
     .help = "start after the scenario's first N steps",
     .takes = TAKES_COUNT,
     .offset = INTO(demo_steps),
     .most = INT_MAX - 1},
    {.name = "seed",
     .value = "N",
     .help = "repeat a run of the demo",
     .takes = TAKES_COUNT,
     .offset = INTO(seed),
     .most = INT_MAX - 1},
    {.name = "help", .help = "show this", .takes = TAKES_NOTHING, .offset = INTO(help), .letter = 'h'},
    {.name = "version", .help = "show the version", .takes = TAKES_NOTHING, .offset = INTO(version)},
    {.name = "filter",
     .value = "TERMS",
     .help = "keep the rows that match, as with the / key",
     .takes = TAKES_TEXT,
     .offset = INTO(filter),
     .commands = TABLES},
    {.name = "sort",
     .value = "COLUMN",
     .help = "sort by it; -COLUMN reverses",
     .takes = TAKES_TEXT,
     .offset = INTO(sort),
     .commands = TABLES},
    {.name = "for",
     .value = "TIME",
     .help = "watch that long; or wait that long for a controller (45s)",
     .takes = TAKES_SECONDS,
     .offset = INTO(duration),
     .commands = "doctor queues costs " ACTIONS,
     .least = 0.1,
     .most = DAY},
    {.name = "fail-on",
     .value = "SEVERITY",
     .help = "exit 1 from this one up (warning): info, warning or critical",
     .takes = TAKES_TEXT,
     .offset = INTO(fail_on),
     .commands = "doctor"},
    {.name = "ignore",
     .value = "RULE",
     .help = "count its findings as ignored; may be repeated",
     .takes = TAKES_TEXTS,
     .offset = INTO(ignored_rules),
     .commands = "doctor"},
    {.name = "by",
     .value = "WHAT",
     .help = "add up by app, cluster or repo",
     .takes = TAKES_TEXT,
     .offset = INTO(by),
     .commands = "costs"},
    {.name = "replicas",
     .value = "N",
     .help = "try that many shards",
     .takes = TAKES_COUNT,
     .offset = INTO(replicas),
     .commands = "simulate",
     .least = 1,
     .most = MOST_REPLICAS},
    {.name = "algorithm",
     .value = "NAME",
     .help = "legacy, round-robin or consistent-hashing",
     .takes = TAKES_TEXT,
     .offset = INTO(algorithm),
     .commands = "simulate"},
    {.name = "balance",
     .value = "[=LOAD]",
     .help = "propose pins that even out apps, resources or reconcile",
     .takes = TAKES_TEXT,
     .offset = INTO(balance),
     .commands = "simulate"},
    {.name = "add-cluster",
     .value = "APPS[:PIN]",
     .help = "add a cluster with that many apps",
     .takes = TAKES_TEXT,
     .offset = INTO(add_cluster),
     .commands = "simulate"},
    {.name = "remove-cluster",
     .value = "NAME",
     .help = "remove one",
     .takes = TAKES_TEXT,
     .offset = INTO(remove_cluster),
     .commands = "simulate"},
    {.name = "fail-pod",
     .value = "NAME",
     .help = "lose a controller pod",
     .takes = TAKES_TEXT,
     .offset = INTO(fail_pod),
     .commands = "simulate"},
    {.name = "fill",
     .value = "PERCENT",
     .help = "of its memory limit that a shard may use (80)",
     .takes = TAKES_COUNT,
     .offset = INTO(fill),
     .commands = "simulate",
     .least = 1,
     .most = 100},
    {.name = "plan",
     .help = "print only the plan, a shell script",
     .takes = TAKES_NOTHING,
     .offset = INTO(plan),
     .commands = "simulate"},
    {.name = "hpa",
     .value = "NS/NAME",
     .help = "simulate this HPA instead",
     .takes = TAKES_TEXT,
     .offset = INTO(hpa),
     .commands = "simulate"},
    {.name = "load",
     .value = "FACTOR",
     .help = "at that many times its present load",
     .takes = TAKES_FACTOR,
     .offset = INTO(load),
     .commands = "simulate",
     .most = MOST_LOAD},
    {.name = "cluster",
     .value = "NAME",
     .help = "act on all apps of a cluster",
     .takes = TAKES_TEXT,
     .offset = INTO(cluster),
     .commands = ACTIONS},
    {.name = "shard",
     .value = "N",
     .help = "act on all apps of a shard",
     .takes = TAKES_COUNT,
     .offset = INTO(shard),
     .commands = ACTIONS,
     .most = MOST_REPLICAS},
    {.name = "yes",
     .help = "confirm a sync, a termination or a bulk action",
     .takes = TAKES_NOTHING,
     .offset = INTO(yes),
     .letter = 'y',
     .commands = ACTIONS},
    {.name = "hard",
     .help = "render the manifests again too",
     .takes = TAKES_NOTHING,
     .offset = INTO(hard),
     .commands = "refresh"},
    {.name = "prune",
     .help = "delete what is no longer in Git",
     .takes = TAKES_NOTHING,
     .offset = INTO(prune),
     .commands = "sync"},
    {.name = "dry-run",
     .help = "change nothing",
     .takes = TAKES_NOTHING,
     .offset = INTO(dry_run),
     .commands = "sync"},
    {.name = "show-secrets",
     .help = "include Secrets, in clear text",
     .takes = TAKES_NOTHING,
     .offset = INTO(show_secrets),
     .commands = "show"},
};

enum { OPTION_COUNT = G_N_ELEMENTS(OPTIONS) };

static const char *const ARGUMENT_NAMES[] = {
    [ARGUMENTS_NONE] = "",   [ARGUMENTS_APP] = "APP",          [ARGUMENTS_APPS] = "APP...",
    [ARGUMENTS_KEY] = "KEY", [ARGUMENTS_TWO_KEYS] = "KEY KEY",
};

double parse_seconds(const char *text)
{
    g_autofree char *with_unit = g_strconcat(text, "s", NULL);
    return isnan(parse_duration(text)) && !strpbrk(text, "mnuµ") ? parse_duration(with_unit)
                                                                 : parse_duration(text);
}

static bool set_number(const Option *option, void *field, const char *value, GError **error)
{
    char *end = NULL;
    const int count = text_to_int(value);
    const double number = option->takes == TAKES_SECONDS  ? parse_seconds(value)
                          : option->takes == TAKES_FACTOR ? g_ascii_strtod(value, &end)
                                                          : known_int(count);
    if (!(number >= option->least && number <= option->most) || (end && *end))
        return fail(error, "--%s takes %s from %.10g to %.10g%s, not \"%s\"", option->name,
                    option->takes == TAKES_COUNT    ? "a whole number"
                    : option->takes == TAKES_FACTOR ? "a number"
                                                    : "a time such as 30s or 2m,",
                    option->least, option->most, option->takes == TAKES_SECONDS ? " seconds" : "", value);
    if (option->takes == TAKES_COUNT)
        *(int *)field = count;
    else
        *(double *)field = number;
    return true;
}

static bool set_option(Options *options, const Option *option, char *value, GError **error)
{
    void *field = (char *)options + option->offset;
    if (value && !*value)
        return fail(error, "--%s needs a value", option->name);
    if (option->takes == TAKES_NOTHING)
        *(bool *)field = true;
    else if (option->takes == TAKES_TEXT)
        *(const char **)field = value ? value : "";
    else if (option->takes == TAKES_TEXTS)
        g_ptr_array_add(*(GPtrArray **)field, value);
    else
        return set_number(option, field, text_or(value, ""), error);
    return true;
}

static bool read_options(Options *options, int argc, char **argv, bool *given, GError **error)
{
    struct option table[OPTION_COUNT + 1] = {0};
    g_autoptr(GString) letters = g_string_new(":");
    for (int i = 0; i < OPTION_COUNT; i++) {
        const Option *option = &OPTIONS[i];
        table[i] = (struct option){.name = option->name,
                                   .has_arg = !option->value          ? no_argument
                                              : *option->value == '[' ? optional_argument
                                                                      : required_argument,
                                   .val = option->letter ? option->letter : FIRST_LONG_OPTION + i};
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, letters->str, table, NULL)) != -1;) {
        int i = 0;
        while (i < OPTION_COUNT && table[i].val != code)
            i++;
        if (i == OPTION_COUNT && code == '?' && optopt && optopt < FIRST_LONG_OPTION)
            return fail(error, "there is no option -%c", optopt);
        if (i == OPTION_COUNT)
            return fail(error,
                        code == ':' ? "%s needs a value"
                        : optopt    ? "%s takes no value"
                                    : "there is no option %s",
                        argv[optind - 1]);
        // An abbreviation that means --write today might mean something else tomorrow.
        const char *word = argv[optind - 1 - (optarg == argv[optind - 1])];
        if (g_str_has_prefix(word, "--") && word[2] != '\0' && !g_str_has_prefix(word + 2, OPTIONS[i].name))
            return fail(error, "there is no option %s", word);
        given[i] = true;
        // kubectl takes -o=json.
        if (!set_option(options, &OPTIONS[i],
                        optarg && OPTIONS[i].letter && *optarg == '=' ? optarg + 1 : optarg, error))
            return false;
    }
    return true;
}

static bool find_command(Options *options, Arena *arena, char **words, int count, GError **error)
{
    const char *both = count > 1 ? arena_printf(arena, "%s %s", words[0], words[1]) : NULL;
    for (const Command *command = COMMANDS; count && command->name; command++)
        if (text_is(command->name, both) || (!options->command && text_is(command->name, words[0])))
            options->command = command;
    options->help |= count && text_is(words[0], "help");
    options->version |= count && text_is(words[0], "version");
    if (count && !options->command && !options->help && !options->version)
        return fail(error, "there is no command \"%s\"%s", words[0],
                    text_is(options->demo, "") ? "; a scenario is named as --demo=NAME" : "");
    GPtrArray *arguments = arena_list(arena);
    for (int i = options->command && strchr(options->command->name, ' ') ? 2 : 1; i < count; i++)
        g_ptr_array_add(arguments, words[i]);
    options->arguments = arguments;
    return true;
}

static bool is_app_name(const char *text)
{
    return g_regex_match_simple("^([a-z0-9][-a-z0-9]*/)?[a-z0-9][-.a-z0-9]*$", text, G_REGEX_DOLLAR_ENDONLY,
                                0);
}

static bool check_arguments(const Options *options, GError **error)
{
    const Command *command = options->command;
    const guint count = options->arguments->len;
    static const guint COUNTS[] = {[ARGUMENTS_APP] = 1, [ARGUMENTS_KEY] = 1, [ARGUMENTS_TWO_KEYS] = 2};
    const int selections = (count > 0) + (options->cluster != NULL) + (options->shard != NONE);
    if (command->arguments == ARGUMENTS_APPS ? selections != 1 : count != COUNTS[command->arguments])
        return fail(error, "usage: argotop %s %s%s", command->name,
                    text_or(ARGUMENT_NAMES[command->arguments], "[options]"),
                    command->arguments == ARGUMENTS_APPS ? " | --cluster NAME | --shard N" : "");
    EACH (const char, argument, options->arguments)
        if (command->arguments <= ARGUMENTS_APPS && !is_app_name(argument))
            return fail(error, "\"%s\" is not an app's name, or its namespace/name", argument);
    if (command->arguments == ARGUMENTS_APPS && !options->yes &&
        (command->action != ACTION_REFRESH || !count))
        return fail(error, "this %s needs --yes", command->name);
    return true;
}

static bool read_what_if(Options *options, GError **error)
{
    WhatIf *change = &options->what_if;
    *change = (WhatIf){.replicas = options->replicas,
                       .algorithm = algorithm_named(options->algorithm),
                       .balance = options->balance != NULL,
                       .load = LOAD_APPS,
                       .added_apps = NONE,
                       .added_pin = NONE,
                       .removed = options->remove_cluster,
                       .failed_pod = options->fail_pod,
                       .fill = options->fill};
    if (options->algorithm && !change->algorithm)
        return fail(error,
                    "there is no algorithm \"%s\"; there are legacy, round-robin and consistent-hashing",
                    options->algorithm);
    while (!text_is_empty(options->balance) && !text_is(load_name(change->load), options->balance))
        if (++change->load == LOAD_COUNT)
            return fail(error, "--balance takes apps, resources or reconcile, not \"%s\"", options->balance);
    g_auto(GStrv) added = g_strsplit(text_or(options->add_cluster, ""), ":", 2);
    if (added[0]) {
        change->added_apps = text_to_int(added[0]);
        change->added_pin = text_to_int(added[1]);
        if (change->added_apps < 0 || change->added_apps > MOST_DEMO_APPS ||
            (added[1] && change->added_pin < 0))
            return fail(error,
                        "--add-cluster takes a number of apps, and perhaps a colon and a shard; not \"%s\"",
                        options->add_cluster);
    }
    const bool reshards = change->replicas != NONE || change->algorithm || change->balance || added[0] ||
                          change->removed || change->failed_pod || options->plan;
    if (options->hpa ? reshards || !strchr(options->hpa, '/') : !isnan(options->load))
        return fail(error, "usage: argotop simulate --hpa NAMESPACE/NAME [--load FACTOR]");
    return true;
}

static bool read_gate(Options *options, Arena *arena, GError **error)
{
    while (!text_is(severity_name(options->failing_severity), text_or(options->fail_on, "warning")))
        if (options->failing_severity++ == SEVERITY_CRITICAL)
            return fail(error, "--fail-on takes info, warning or critical, not \"%s\"", options->fail_on);
    EACH (const char, name, options->ignored_rules) {
        Ignore *ignore = ARENA_NEW(arena, Ignore, 1);
        ignore->rule = rule_named(name, error);
        if (!ignore->rule)
            return false;
        g_ptr_array_add(options->ignores, ignore);
    }
    return true;
}

static bool check_combination(const Options *options, const bool *given, GError **error)
{
    const char *name = options->command ? options->command->name : "the dashboard",
               *last_word = strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;
    for (int i = 0; i < OPTION_COUNT; i++) {
        g_auto(GStrv) takers = g_strsplit(text_or(OPTIONS[i].commands, last_word), " ", -1);
        if (given[i] && !g_strv_contains((const char *const *)takers, last_word))
            return fail(error, "--%s does not go with %s", OPTIONS[i].name, name);
    }
    if (options_want_prometheus(options) && !text_is(name, "doctor"))
        return fail(error, "--output prometheus goes with doctor, not with %s", name);
    if (options->output && !options_want_json(options) && !options_want_prometheus(options) &&
        !text_is(options->output, "table"))
        return fail(error, "--output takes table or json, or for the doctor prometheus; not \"%s\"",
                    options->output);
    if (options->by && costs_by_named(options->by) == COSTS_BY_COUNT)
        return fail(error, "--by takes app, cluster or repo, not \"%s\"", options->by);
    if (options->namespace && !text_is_namespace(options->namespace))
        return fail(error, "\"%s\" is not a namespace's name", options->namespace);
    if (options->redis && !is_redis_address(options->redis))
        return fail(error, "--redis takes HOST:PORT; a password goes in ARGOTOP_REDIS_PASSWORD");
    if (!options->demo &&
        (options->seed != NONE || options->demo_apps != NONE || options->demo_steps != NONE))
        return fail(error, "--seed, --demo-apps and --demo-steps go with --demo");
    return !options->read_only || !options->write ||
           fail(error, "--read-only and --write contradict each other");
}

bool options_parse(Options *options, Arena *arena, int argc, char **argv, GError **error)
{
    *options = (Options){.as_groups = arena_list(arena),
                         .ignored_rules = arena_list(arena),
                         .ignores = arena_list(arena),
                         .request_timeout = NAN,
                         .interval = NAN,
                         .duration = NAN,
                         .load = NAN,
                         .seed = NONE,
                         .demo_apps = NONE,
                         .demo_steps = NONE,
                         .replicas = NONE,
                         .shard = NONE};
    bool given[OPTION_COUNT] = {0};
    if (!read_options(options, argc, argv, given, error) ||
        !find_command(options, arena, argv + optind, argc - optind, error))
        return false;
    g_ptr_array_add(options->as_groups, NULL);
    return options->help || options->version ||
           (check_combination(options, given, error) &&
            (!options->command || check_arguments(options, error)) && read_what_if(options, error) &&
            read_gate(options, arena, error));
}

void options_print_help(void)
{
    puts("argotop: top for the Argo CD control plane\n\n"
         "Usage: argotop [options]            the dashboard; ? lists its keys\n"
         "       argotop COMMAND [options]    print once\n\nCommands:");
    for (const Command *command = COMMANDS; command->name; command++) {
        g_autofree char *usage = g_strconcat(command->name, " ", ARGUMENT_NAMES[command->arguments], NULL);
        printf("  %-20s %s\n", usage, command->help);
    }
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (option == OPTIONS || !text_is(option->commands, option[-1].commands))
            printf("\nOptions%s%s:\n", option->commands ? " of " : "",
                   text_is(option->commands, "show") ? "cache show" : text_or(option->commands, ""));
        g_autofree char *letter = option->letter ? g_strdup_printf("-%c, ", option->letter) : g_strdup("");
        g_autofree char *usage =
            g_strconcat(letter, "--", option->name, option->value && *option->value != '[' ? " " : "",
                        option->value, NULL);
        printf("  %-24s %s\n", usage, option->help);
    }
    puts("\nExamples:\n"
         "  argotop --demo\n"
         "  argotop --context prod-eu --read-only\n"
         "  argotop apps --filter 'sync:OutOfSync cluster:prod-' -o json\n"
         "  argotop simulate --replicas 4 --algorithm consistent-hashing\n"
         "  argotop doctor --for 2m\n"
         "  argotop doctor --fail-on critical --ignore shard-imbalance -o prometheus\n"
         "  argotop sync checkout --yes\n\n"
         "Exit status: 0 done; 1 a warning from the doctor, a diff that is not empty, or an\n"
         "action that failed; 2 bad usage, or the main source could not be read; 3 the\n"
         "doctor found nothing, but could not see enough to say that all is well.");
}
