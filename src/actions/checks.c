// The refusals of Argo CD's own server, and of writes that no controller would pick up.
#include "actions/checks.h"

#include "actions/effects.h"
#include "analysis/delivery/windows.h"
#include "analysis/fleet/settings.h"
#include "util/text.h"

#define REPLACE_SETTING "server.sync.replace.allowed"

typedef const char *Check(const Reading *reading);

const char *argocd_version(const Snapshot *snapshot)
{
    const Container *controller = find_controller_spec(snapshot);
    return controller ? controller->version : NULL;
}

Author author_of(const JobRun *run, const Reading *reading)
{
    return (Author){
        .version = argocd_version(reading->snapshot), .user = run->context->user, .now = reading->now};
}

const char *operation_identity(const Reading *reading)
{
    Arena *arena = reading->scratch;
    return arena_printf(arena, "%s\n%s", json_print(arena, json_at(reading->object, "metadata.uid")),
                        json_print(arena, json_at(reading->object, "status.operationState.startedAt")));
}

bool operation_is_lost(const App *app)
{
    return phase_is_running(app->phase) && !app->operation_requested;
}

static bool is_at_home(const Reading *reading)
{
    return text_is(reading->app->record.namespace, reading->snapshot->namespace);
}

static const char *check_namespace(const Reading *reading)
{
    const Snapshot *snapshot = reading->snapshot;
    const Lookup lookup = {
        .arena = reading->scratch, .snapshot = snapshot, .container = find_controller_spec(snapshot)};
    const char *namespace = text_or(reading->app->record.namespace, "");
    const char *owner = json_text(reading->object, "status.controllerNamespace");
    if (is_at_home(reading))
        return NULL;
    if (!text_is(text_or(owner, snapshot->namespace), snapshot->namespace))
        return arena_printf(reading->scratch, "it belongs to the Argo CD in namespace %s", owner);
    if (lookup.container && snapshot_knows(snapshot, KIND_CONFIGMAP) &&
        !app_namespace_matches(setting_app_namespaces(&lookup), namespace))
        return arena_printf(reading->scratch, "namespace %s is not among application.namespaces", namespace);
    return NULL;
}

static const char *check_project(const Reading *reading)
{
    const char *name = text_or(reading->app->project, "default");
    const char *namespace = text_or(reading->app->record.namespace, "");
    const Project *project = snapshot_get_named(reading->snapshot, KIND_PROJECT, name);
    if (!snapshot_knows(reading->snapshot, KIND_PROJECT))
        return NULL;
    if (!project)
        return arena_printf(reading->scratch, "there is no project %s", name);
    if (!is_at_home(reading) && !app_namespace_matches(project->source_namespaces, namespace))
        return arena_printf(reading->scratch, "project %s does not allow apps in namespace %s", name,
                            namespace);
    return NULL;
}

static const char *check_reconciled(const Reading *reading)
{
    return reading->app->skipped ? "it is annotated skip-reconcile, so no controller would pick this up"
                                 : NULL;
}

static const char *check_not_deleting(const Reading *reading)
{
    return reading->app->deleting ? "it is being deleted" : NULL;
}

static const char *check_idle(const Reading *reading)
{
    return reading->app->operation_requested ? "another operation is running" : NULL;
}

static const char *check_operating(const Reading *reading)
{
    const App *app = reading->app;
    if (operation_is_lost(app))
        return "no operation is running: " OPERATION_LOST;
    if (!app->operation_requested)
        return "no operation is running";
    return app->phase ? NULL
                      : "no operation is running: no controller has started the one that was asked for";
}

static const char *check_awaits_approval(const Reading *reading)
{
    return app_awaits_approval(reading->app) ? NULL : "no prune waits for an approval";
}

static const char *check_windows(const Reading *reading)
{
    return windows_refusal(windows_new(reading->scratch, reading->snapshot, reading->now), reading->app);
}

// Where there is no server to look at, as in a core installation, the ConfigMap still says what is wanted.
static bool replace_is_allowed(Arena *arena, const Snapshot *snapshot)
{
    const Workload *server = find_workload(snapshot, COMPONENT_SERVER);
    const Lookup lookup = {
        .arena = arena, .snapshot = snapshot, .container = server ? &server->container : NULL};
    const Setting setting =
        setting_find(&lookup, "--sync-with-replace-allowed", "ARGOCD_SYNC_WITH_REPLACE_ALLOWED");
    if (setting.word != NONE)
        return text_is_true(setting.value);
    const KeyValues *parameters = snapshot_get_named(snapshot, KIND_CONFIGMAP, "argocd-cmd-params-cm");
    const char *value = text_or(setting.value, text_or(key_value(parameters, REPLACE_SETTING), "true"));
    return g_ascii_strcasecmp(value, "false") != 0;
}

static const char *check_replace(const Reading *reading)
{
    const bool forbidden = app_has_sync_option(reading->object, "Replace=true") &&
                           version_at_least(argocd_version(reading->snapshot), 3, 0) &&
                           !replace_is_allowed(reading->scratch, reading->snapshot);
    return forbidden ? "it has the sync option Replace=true, and " REPLACE_SETTING " is false" : NULL;
}

static const char *first_refusal(Check *const *checks, const Reading *reading)
{
    const char *reason = NULL;
    while (*checks && !reason)
        reason = (*checks++)(reading);
    return reason;
}

// What is wrong with its project comes out as the outcome, in the controller's words.
const char *refresh_refusal(const Reading *reading)
{
    static Check *const CHECKS[] = {check_namespace, check_reconciled, NULL};
    return first_refusal(CHECKS, reading);
}

const char *sync_refusal(const Reading *reading)
{
    static Check *const CHECKS[] = {check_namespace,  check_project, check_not_deleting, check_idle,
                                    check_reconciled, check_windows, check_replace,      NULL};
    return first_refusal(CHECKS, reading);
}

const char *terminate_refusal(const Reading *reading)
{
    static Check *const CHECKS[] = {check_namespace, check_project, check_operating, NULL};
    return first_refusal(CHECKS, reading);
}

// Argo CD's server leaves the windows to the controller here, where the rollback would hang.
const char *rollback_refusal(const Reading *reading)
{
    static Check *const CHECKS[] = {
        check_namespace, check_project, check_not_deleting, check_idle, check_reconciled,
        check_windows,   NULL};
    return first_refusal(CHECKS, reading);
}

const char *approval_refusal(const Reading *reading)
{
    static Check *const CHECKS[] = {check_namespace,       check_project, check_reconciled,
                                    check_awaits_approval, check_windows, NULL};
    return first_refusal(CHECKS, reading);
}

const char *autosync_refusal(const Reading *reading)
{
    static Check *const CHECKS[] = {check_namespace, check_project, check_not_deleting, NULL};
    return first_refusal(CHECKS, reading);
}
