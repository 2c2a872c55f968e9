// What can be typed after ":".
#include "tui/keys.h"

// The name itself, or the only one that has it as a part: an EKS context is a long ARN.
static const char *find_context(const Backend *backend, const char *part, GPtrArray *candidates)
{
    for (const char *const *name = backend->contexts; name && *name; name++) {
        if (text_is(*name, part))
            return *name;
        if (strstr(*name, part))
            g_ptr_array_add(candidates, (char *)*name);
    }
    return *part && candidates->len == 1 ? candidates->pdata[0] : NULL;
}

// What the command line said of Redis was about its own installation.
static InstallationOptions elsewhere(const Ui *ui, const char *context, const char *namespace)
{
    InstallationOptions options = ui->options->installation;
    options.live.context = context;
    options.namespace = namespace;
    options.redis = options.redis_password = NULL;
    return options;
}

static bool switch_context(Ui *ui, Arena *arena, const char *name, GError **error)
{
    GPtrArray *candidates = arena_list(arena);
    const char *context =
        arena_strdup(arena, find_context(installation_backend(ui->session.installation), name, candidates));
    if (!context && candidates->len)
        ui_say(ui, ROLE_PLAIN, "Contexts: %s", text_join(arena, candidates, 20));
    if (!context)
        return candidates->len || fail(error, "there is no context \"%s\"", name);
    return ui_enter_context(ui, context) || ui_connect(ui, elsewhere(ui, context, NULL), error);
}

static bool open_contexts(Ui *ui, Arena *arena, const char *globs, GError **error)
{
    return ui_open_roster(ui, text_split_globs(arena, text_or(globs, "*")), error);
}

static bool open_own_log(Ui *ui, Arena *arena, const char *part, GError **error)
{
    GPtrArray *names = arena_list(arena);
    EACH (const Record, pod, snapshot_list(ui_snapshot(ui), KIND_POD))
        if (strstr(pod->name, part))
            g_ptr_array_add(names, (char *)pod->name);
    if (names->len == 1 || snapshot_get_named(ui_snapshot(ui), KIND_POD, part))
        show_own_log(ui, names->len == 1 ? names->pdata[0] : part);
    else if (names->len)
        ui_say(ui, ROLE_PLAIN, "Pods: %s", text_join(arena, names, 20));
    return names->len || fail(error, "Argo CD has no pod \"%s\"", part);
}

static bool switch_namespace(Ui *ui, Arena *arena, const char *name, GError **error)
{
    const Snapshot *snapshot = ui_snapshot(ui);
    if (!*name) {
        ui_say(ui, ROLE_PLAIN, "Installations: %s",
               snapshot->installations->len ? text_join(arena, snapshot->installations, 20)
                                            : text_or(snapshot->namespace, "none found"));
        return true;
    }
    if (!text_is_namespace(name))
        return fail(error, "\"%s\" is not a namespace's name", name);
    const bool in_cluster = installation_backend(ui->session.installation)->service_account &&
                            text_is(snapshot->context, "in-cluster");
    InstallationOptions options =
        elsewhere(ui, in_cluster ? NULL : arena_strdup(arena, snapshot->context), name);
    // Given a namespace, the new connection does not look for the others.
    options.installations = snapshot->installations;
    return ui_connect(ui, options, error);
}

static bool switch_theme(Ui *ui, Arena *, const char *name, GError **error)
{
    Theme theme;
    if (!*name) {
        g_autofree char *names = theme_names();
        ui_say(ui, ROLE_PLAIN, "Themes: %s", names);
        return true;
    }
    return theme_load(&theme, name, error) &&
           (theme_apply(&theme) || fail(error, "that theme needs 256 colours, so the default one is used"));
}

static bool group(Ui *ui, Arena *, const char *by, GError **error)
{
    if (*by && !is_grouping(by))
        return fail(error, "apps are grouped by " GROUPING_NAMES);
    ui_group_apps(ui, text_or(by, NULL));
    return true;
}

static bool sync_revision(Ui *ui, Arena *, const char *revision, GError **error)
{
    if (ui_snapshot(ui)->read_only)
        return fail(error, "Refused: %s.", ui_snapshot(ui)->read_only);
    if (!on_apps(ui) || !is_revision(revision))
        return fail(error, "sync takes a commit, a tag or a chart's version, on the row of an app");
    sync_to_revision(ui, revision);
    return true;
}

static bool leave(Ui *ui, Arena *, const char *, GError **)
{
    quit(ui);
    return true;
}

static bool go_to_time(Ui *ui, Arena *, const char *time, GError **error)
{
    return on_replay(ui) ? player_go_to_text(installation_player(ui->session.installation), time, error)
                         : fail(error, "at goes to a time in a replay; start one with --replay FILE");
}

static const struct {
    const char *name, *alias;
    bool leaves; // for another installation
    bool (*run)(Ui *ui, Arena *arena, const char *argument, GError **error);
} COMMANDS[] = {
    {.name = "ctx", .alias = "context", .run = switch_context, .leaves = true},
    {.name = "contexts", .alias = "installations", .run = open_contexts, .leaves = true},
    {.name = "logs", .alias = "log", .run = open_own_log},
    {.name = "ns", .alias = "namespace", .run = switch_namespace, .leaves = true},
    {.name = "theme", .alias = "themes", .run = switch_theme},
    {.name = "group", .alias = "group-by", .run = group},
    {.name = "sync", .alias = "sync-revision", .run = sync_revision},
    {.name = "save", .alias = "w", .run = save_recording},
    {.name = "at", .alias = "time", .run = go_to_time},
    {.name = "quit", .alias = "q", .run = leave},
};

void command_run(Ui *ui, const char *line)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    g_autoptr(GError) error = NULL;
    char *argument = g_strstrip(arena_strdup(scratch, line));
    const char *name = strsep(&argument, " ");
    size_t i = 0;
    while (i < G_N_ELEMENTS(COMMANDS) && !text_is(name, COMMANDS[i].name) &&
           !text_is(name, COMMANDS[i].alias))
        i++;
    if (i == G_N_ELEMENTS(COMMANDS) && *name)
        ui_say(ui, ROLE_BAD,
               "There is no command \"%s\"; there are ctx, contexts, ns, logs, group, sync, save, at, theme "
               "and quit.",
               name);
    else if (*name && COMMANDS[i].leaves &&
             (on_replay(ui) || installation_is_recorded(ui->session.installation)))
        ui_say(ui, ROLE_WARNING, "A recording is of one installation, so this dashboard stays with it.");
    else if (*name && !COMMANDS[i].run(ui, scratch, argument ? g_strstrip(argument) : "", &error))
        ui_say(ui, ROLE_BAD, "%s", error->message);
}
