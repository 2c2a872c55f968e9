// Parses the command line by the table of options, and checks what goes together.
#include "cli/options.h"

#include "analysis/costs/costs.h"
#include "analysis/doctor/ignore.h"
#include "cli/option_table.h"
#include "engine/installation.h"
#include "view/pages/groups.h"

#include <getopt.h>

constexpr int FIRST_LONG_OPTION = 256;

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
    struct option table[MOST_OPTIONS + 1] = {};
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
    if (count && !options->command && text_is(words[0], "autosync"))
        return fail(error, "usage: argotop autosync on|off APP...");
    if (count && !options->command && !options->help && !options->version)
        return fail(error, "there is no command \"%s\"%s", words[0],
                    text_is(options->demo, "") ? "; a scenario is named as --demo=NAME" : "");
    GPtrArray *arguments = arena_list(arena);
    for (int i = options->command && strchr(options->command->name, ' ') ? 2 : 1; i < count; i++)
        g_ptr_array_add(arguments, words[i]);
    const bool rolls_back = options->command && options->command->action == &ACTIONS[ACTION_ROLLBACK];
    if (rolls_back && arguments->len == 2 && text_to_int(arguments->pdata[1]) >= 0)
        options->deployment = text_to_int(g_ptr_array_steal_index(arguments, 1));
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
    static const guint COUNTS[] = {
        [ARGUMENTS_APP] = 1, [ARGUMENTS_KEY] = 1, [ARGUMENTS_TWO_KEYS] = 2, [ARGUMENTS_FILE] = 1};
    const int places = (options->cluster != NULL) + (options->shard != NONE);
    const bool filters = options->filter && options->filter[strspn(options->filter, " ")];
    const int selections = (count > 0) + MAX(places, filters);
    if (command->arguments == ARGUMENTS_APPS ? selections != 1 : count != COUNTS[command->arguments])
        return fail(error, "usage: argotop %s %s%s", command->name,
                    text_or(ARGUMENT_NAMES[command->arguments], "[options]"),
                    command->arguments == ARGUMENTS_APPS ? " | --filter TERMS | --cluster NAME | --shard N"
                                                         : "");
    EACH (const char, argument, options->arguments)
        if (command->arguments <= ARGUMENTS_APPS && !is_app_name(argument))
            return fail(error, "\"%s\" is not an app's name, or its namespace/name", argument);
    EACH (const char, selector, options->resources)
        if (!is_resource_selector(selector))
            return fail(error,
                        "--resource takes GROUP:KIND:NAME, such as apps:Deployment:web or :Service:shop/web; "
                        "not \"%s\"",
                        selector);
    if (options->revision && !is_revision(options->revision))
        return fail(error, "\"%s\" is not a revision", options->revision);
    if (options->from && !is_revision(options->from))
        return fail(error, "\"%s\" is not a revision", options->from);
    if (command->action && !options->yes && (command->action != &ACTIONS[ACTION_REFRESH] || !count))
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

static bool check_recording(const Options *options, const char *name, GError **error)
{
    const bool records = options->record || text_is(name, "record");
    if (options->replay && (records || options->demo || options->context || options->contexts ||
                            options->namespace || options->redis))
        return fail(error,
                    "--replay reads its file alone, so it takes no other cluster, namespace or recording");
    if (options->replay && (!isnan(options->duration) || text_is(name, "wait") ||
                            text_is(name, "installations") || options->follow))
        return fail(error,
                    "a replay is of one moment, so nothing can be watched or waited for; --at chooses it");
    if (records && options->contexts)
        return fail(error, "a recording is of one installation, so it does not go with --contexts");
    if (options->at && !options->replay)
        return fail(error, "--at goes with --replay");
    if (!isnan(options->keep) && !records)
        return fail(error, "--keep goes with record, or with --record");
    if (text_is(name, "timeline") &&
        (options->app != NULL) + (options->cluster != NULL) + (options->shard != NONE) > 1)
        return fail(error, "timeline takes one of --app, --cluster and --shard");
    return true;
}

static bool check_combination(const Options *options, const bool *given, GError **error)
{
    const char *name = options->command ? options->command->name : "the dashboard";
    // In the table of options, autosync stands for both of its commands, and a hyphen for a space.
    g_autofree char *listed =
        !options->command
            ? g_strdup("dashboard")
            : g_strdelimit(g_strdup(g_str_has_prefix(name, "autosync") ? "autosync" : name), " ", '-');
    for (int i = 0; i < OPTION_COUNT; i++) {
        g_auto(GStrv) takers = g_strsplit(text_or(OPTIONS[i].commands, listed), " ", -1);
        if (given[i] && !g_strv_contains((const char *const *)takers, listed))
            return fail(error, "--%s does not go with %s", OPTIONS[i].name, name);
    }
    if (options_want_prometheus(options) && !text_is(name, "doctor"))
        return fail(error, "--output prometheus goes with doctor, not with %s", name);
    if (options_want_markdown(options) && !text_is(name, "timeline"))
        return fail(error, "--output markdown goes with timeline, not with %s", name);
    if (options->output && !options_want_json(options) && !options_want_prometheus(options) &&
        !options_want_markdown(options) && !text_is(options->output, "table"))
        return fail(error,
                    "--output takes table or json, for the doctor prometheus, and for the timeline markdown; "
                    "not \"%s\"",
                    options->output);
    if (options->by && costs_by_named(options->by) == COSTS_BY_COUNT)
        return fail(error, "--by takes app, cluster or repo, not \"%s\"", options->by);
    if (options->group_by && !is_grouping(options->group_by))
        return fail(error, "--group-by takes " GROUPING_NAMES ", not \"%s\"", options->group_by);
    if (options->contexts && (options->context || options->redis || options->cluster))
        return fail(error, "--contexts does not go with --context, --redis or --cluster");
    if (options->follow && (options->previous || options_want_json(options)))
        return fail(error, "--follow does not go with --previous or JSON");
    if (options->cluster && text_is(name, "simulate") && !options->hpa)
        return fail(error, "simulate takes --cluster with --hpa only");
    if (options->namespace && !text_is_namespace(options->namespace))
        return fail(error, "\"%s\" is not a namespace's name", options->namespace);
    if (options->redis && !is_redis_address(options->redis))
        return fail(error, "--redis takes HOST:PORT; a password goes in ARGOTOP_REDIS_PASSWORD");
    if (!options->demo &&
        (options->seed != NONE || options->demo_apps != NONE || options->demo_steps != NONE))
        return fail(error, "--seed, --demo-apps and --demo-steps go with --demo");
    if (options->read_only && options->write)
        return fail(error, "--read-only and --write contradict each other");
    return check_recording(options, name, error);
}

bool options_parse(Options *options, Arena *arena, int argc, char **argv, GError **error)
{
    *options = (Options){.as_groups = arena_list(arena),
                         .ignored_rules = arena_list(arena),
                         .resources = arena_list(arena),
                         .deployment = NONE,
                         .tail = NONE,
                         .ignores = arena_list(arena),
                         .request_timeout = NAN,
                         .interval = NAN,
                         .duration = NAN,
                         .keep = NAN,
                         .since = NAN,
                         .load = NAN,
                         .seed = NONE,
                         .demo_apps = NONE,
                         .demo_steps = NONE,
                         .replicas = NONE,
                         .shard = NONE};
    bool given[MOST_OPTIONS] = {};
    if (!read_options(options, argc, argv, given, error) ||
        !find_command(options, arena, argv + optind, argc - optind, error))
        return false;
    g_ptr_array_add(options->as_groups, NULL);
    return options->help || options->version ||
           (check_combination(options, given, error) &&
            (!options->command || check_arguments(options, error)) && read_what_if(options, error) &&
            read_gate(options, arena, error));
}
