// Applications, cluster Secrets and AppProjects.
#include "decode/common.h"
#include "decode/ignore_rules.h"
#include "decode/source_hash.h"

#define SKIP_ANNOTATION "argocd.argoproj.io/skip-reconcile"

enum { APP_TEXT_SIZE = 216 };

// Most of the bytes of a production Application.
const Omission APP_OMISSIONS[] = {
    {.name = "managedFields", .depth = 2},
    {.name = "history", .depth = 2},
    {.name = "comparedTo", .depth = 3},
    {.name = "resources", .depth = 4},
    {.depth = 0},
};

const char *decode_revisions(Arena *arena, const cJSON *holder)
{
    if (!json_first(holder, "revisions"))
        return json_keep(arena, holder, "revision");
    g_autoptr(GString) joined = g_string_new(NULL);
    JSON_EACH (revision, holder, "revisions")
        g_string_append_printf(joined, "%s%s", joined->len ? "," : "", text_or(json_text(revision, ""), "?"));
    return text_keep(arena, joined->str);
}

const char *decode_comparison_failure(Arena *arena, const cJSON *app)
{
    static const char *const TYPES[] = {"ComparisonError", "InvalidSpecError", "UnknownError"};
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        const cJSON *condition = json_find(app, "status.conditions", "type", TYPES[i]);
        if (condition)
            return text_or(error_keep(arena, json_text(condition, "message")), TYPES[i]);
    }
    return text_is(json_text(app, "status.sync.status"), "Unknown") ? "its sync status is Unknown" : NULL;
}

// The usual statuses are shared instead of copied into every record.
static const char *keep_status(Arena *arena, const cJSON *node, const char *path)
{
    static const char *const USUAL[] = {"Synced",      "Healthy", "Succeeded", "OutOfSync", "Degraded",
                                        "Progressing", "Missing", "Unknown",   "Running",   "default"};
    const char *text = json_text(node, path);
    for (size_t i = 0; text && i < G_N_ELEMENTS(USUAL); i++)
        if (text_is(text, USUAL[i]))
            return USUAL[i];
    return text_is_empty(text) ? NULL : text_keep(arena, text);
}

static void read_spec(App *app, const cJSON *spec)
{
    Arena *arena = app->record.arena;
    const cJSON *automated = json_at(spec, "syncPolicy.automated");
    const cJSON *source = json_first(spec, "sources") ? json_first(spec, "sources") : json_at(spec, "source");
    const cJSON *hydrator = json_at(spec, "sourceHydrator");
    app->source_hash = source_hash(hydrator ? json_at(hydrator, "syncSource") : source);
    if (hydrator)
        source = json_at(hydrator, text_is_empty(json_text(hydrator, "syncSource.repoURL")) ? "drySource"
                                                                                            : "syncSource");
    app->project = keep_status(arena, spec, "project");
    app->server = json_keep(arena, spec, "destination.server");
    app->cluster_name = json_keep(arena, spec, "destination.name");
    app->target_namespace = json_keep(arena, spec, "destination.namespace");
    app->repo = json_keep(arena, source, "repoURL");
    app->automated = cJSON_IsObject(automated) && !cJSON_IsFalse(json_at(automated, "enabled"));
    app->self_heal = app->automated && json_is_true(automated, "selfHeal");
    app->respects_ignores = json_find(spec, "syncPolicy.syncOptions", "", "RespectIgnoreDifferences=true");
    JSON_EACH (rule, spec, "ignoreDifferences")
        if (mentions_replicas(rule))
            decode_prepend(arena, &app->replica_ignores, decode_resource(arena, rule));
}

static void read_conditions(App *app, const cJSON *status)
{
    const char *message = NULL;
    JSON_EACH (condition, status, "conditions") {
        const char *type = text_or(json_text(condition, "type"), "");
        const bool comparison = text_is(type, "ComparisonError");
        if (g_str_has_suffix(type, "Error") && (!message || (comparison && !app->comparison_error)))
            message = text_or(json_text(condition, "message"), type);
        app->comparison_error |= comparison;
        app->sync_error |= text_is(type, "SyncError");
    }
    app->error = error_keep(app->record.arena, message);
}

static void read_resources(App *app, const cJSON *status)
{
    const bool local = text_is(app->server, IN_CLUSTER_SERVER) || text_is(app->cluster_name, IN_CLUSTER_NAME);
    JSON_EACH (resource, status, "resources") {
        const char *kind = json_text(resource, "kind");
        app->differing += text_is(json_text(resource, "status"), "OutOfSync");
        app->has_autoscaler |= text_is(kind, "HorizontalPodAutoscaler") || text_is(kind, "ScaledObject");
        if (local &&
            (text_is(kind, "Deployment") || text_is(kind, "StatefulSet") || text_is(kind, "Rollout")))
            decode_prepend(app->record.arena, &app->workloads, decode_resource(app->record.arena, resource));
    }
}

static void read_status(App *app, const cJSON *status)
{
    Arena *arena = app->record.arena;
    const cJSON *operation = json_at(status, "operationState");
    app->sync = keep_status(arena, status, "sync.status");
    app->health = keep_status(arena, status, "health.status");
    app->revision = decode_revisions(arena, json_at(status, "sync"));
    app->reconciled_at = json_time(status, "reconciledAt");
    app->phase = keep_status(arena, operation, "phase");
    app->operation_started_at = json_time(operation, "startedAt");
    app->heal_attempts = json_int(operation, "operation.sync.autoHealAttemptsCount", 0);
    if (!text_is(app->phase, "Succeeded"))
        app->operation_message = error_keep(arena, json_text(operation, "message"));
    if (text_is(app->sync, "Synced"))
        app->synced_revision = app->revision;
    else if (!json_is_true(operation, "operation.sync.dryRun"))
        app->synced_revision = decode_revisions(arena, json_at(operation, "syncResult"));

    read_conditions(app, status);
    read_resources(app, status);
}

static void inherit_app(App *app, const Decoding *decoding)
{
    const App *old = decoding->previous;
    const bool stayed = old && old->created_at == app->created_at && old->skipped == app->skipped &&
                        text_is(old->server, app->server) && text_is(old->cluster_name, app->cluster_name);
    app->placed_at = stayed ? old->placed_at : decoding->first_list ? 0 : decoding->now;

    // A webhook may ask again and again, so a request only waits while nothing is reconciled.
    const bool waits = app->refresh_requested || (app->operation_requested && !phase_is_running(app->phase));
    const bool waited = old && !isnan(old->requested_at) && !(app->reconciled_at > old->reconciled_at);
    app->requested_at = !waits ? NAN : waited ? old->requested_at : decoding->now;
    const bool same_step =
        old && text_is(old->phase, app->phase) && text_is(old->operation_message, app->operation_message);
    app->operation_changed_at = same_step ? old->operation_changed_at : old ? decoding->now : NAN;

    // The count carries over between syncs, so only its rise says that something is fighting now.
    const bool counting =
        old && text_is(old->revision, app->revision) && app->heal_attempts >= old->heal_attempts;
    const int rise = counting ? app->heal_attempts - old->heal_attempts : 0;
    const bool recent = counting && decoding->now - old->healed_at < HEAL_WINDOW;
    app->heals = rise + (recent ? old->heals : 0);
    app->healed_at = rise ? decoding->now : counting ? old->healed_at : 0;
}

void *decode_app(const Decoding *decoding)
{
    const cJSON *object = decoding->object;
    App *app = DECODE_RECORD(App, APP_TEXT_SIZE, object);
    if (!app)
        return NULL;
    app->labels = decode_pairs(app->record.arena, json_at(object, "metadata.labels"));
    app->created_at = fmax(0, json_time(object, "metadata.creationTimestamp"));
    app->deleting = json_has(object, "metadata.deletionTimestamp");
    app->skipped = text_is_true(decode_annotation(object, SKIP_ANNOTATION));
    app->refresh_requested = decode_annotation(object, REFRESH_ANNOTATION);
    app->operation_requested = json_has(object, "operation");
    read_spec(app, json_at(object, "spec"));
    read_status(app, json_at(object, "status"));
    inherit_app(app, decoding);
    return app;
}

void *decode_cluster(const Decoding *decoding)
{
    const cJSON *object = decoding->object;
    ClusterSecret *cluster = DECODE_RECORD(ClusterSecret, 192, object);
    if (!cluster)
        return NULL;
    Arena *arena = cluster->record.arena;
    g_autoptr(Arena) scratch = arena_new(4 * KIB);
    char *server = decode_base64(scratch, text_or(json_text(object, "data.server"), ""));
    for (size_t size = strlen(server); size && server[size - 1] == '/';)
        server[--size] = '\0';
    const char *pin = decode_base64(scratch, json_text(object, "data.shard"));
    const char *config = decode_base64(scratch, json_text(object, "data.config"));
    g_autoptr(cJSON) parsed = config ? cJSON_ParseWithOpts(config, NULL, true) : NULL;

    cluster->id = text_or(json_keep(arena, object, "metadata.uid"), "");
    cluster->server = text_keep(arena, server);
    cluster->name = text_keep(arena, decode_base64(scratch, json_text(object, "data.name")));
    cluster->pin = text_to_int(pin);
    cluster->pin_text = pin ? text_keep(arena, arena_own(scratch, g_strescape(pin, NULL), g_free)) : NULL;
    cluster->skipped = text_is_true(decode_annotation(object, SKIP_ANNOTATION));
    cluster->broken = !text_is_empty(config) && !cJSON_IsObject(parsed) && !cJSON_IsNull(parsed);
    return cluster;
}

void *decode_project(const Decoding *decoding)
{
    Project *project = DECODE_RECORD(Project, 128, decoding->object);
    if (!project)
        return NULL;
    Arena *arena = project->record.arena;
    GPtrArray *windows = arena_list(arena);
    JSON_EACH (entry, decoding->object, "spec.syncWindows") {
        SyncWindow *window = ARENA_NEW(arena, SyncWindow, 1);
        *window = (SyncWindow){
            .kind = json_keep(arena, entry, "kind"),
            .schedule = text_or(json_keep(arena, entry, "schedule"), ""),
            .duration = text_or(json_keep(arena, entry, "duration"), ""),
            .time_zone = json_keep(arena, entry, "timeZone"),
            .applications = decode_texts(arena, entry, "applications"),
            .namespaces = decode_texts(arena, entry, "namespaces"),
            .clusters = decode_texts(arena, entry, "clusters"),
            .manual_sync = json_is_true(entry, "manualSync"),
            .match_all = json_is_true(entry, "andOperator"),
        };
        g_ptr_array_add(windows, window);
    }
    project->windows = windows;
    project->source_namespaces = decode_texts(arena, decoding->object, "spec.sourceNamespaces");
    project->labels = decode_pairs(arena, json_at(decoding->object, "metadata.labels"));
    return project;
}
