// Applications, as far as their rows and verdicts need them.
#include "decode/common.h"
#include "decode/ignore_rules.h"
#include "decode/source_hash.h"
#include "model/clues.h"
#include "model/timeline.h"
#include "util/pool.h"
#include "util/units.h"

// Most of the bytes of a production Application.
const Omission APP_OMISSIONS[] = {
    {.name = "managedFields", .depth = 2}, {.name = "sources", .depth = 4},
    {.name = "comparedTo", .depth = 3},    {.name = "resources", .depth = 4},
    {.name = "source", .depth = 4},        {.depth = 0},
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

const char *decode_any_pause_note(const cJSON *app)
{
    return text_or(decode_annotation(app, PAUSE_ANNOTATION),
                   json_text(json_find(app, "status.conditions", "type", PAUSE_CONDITION), "message"));
}

// Whoever turns auto-sync on by other means leaves the note. A sync that was under way may begin just after
// it.
const char *decode_pause_note(const cJSON *app)
{
    const char *note = decode_any_pause_note(app), *end = note ? g_strrstr(note, PAUSE_SETTINGS_LEAD) : NULL;
    const char *at = end ? g_strrstr_len(note, end - note, " ") : NULL;
    if (!at)
        return NULL;
    g_autofree char *paused_at = g_strndup(at + 1, (size_t)(end - at) - 1);
    JSON_EACH (entry, app, "status.history")
        if (json_is_true(entry, "initiatedBy.automated") &&
            json_time(entry, "deployStartedAt") > parse_time(paused_at) + MINUTE)
            return NULL;
    return note;
}

static const AppNotes NO_NOTES;

static AppNotes *notes_of(App *app)
{
    if (app->notes == &NO_NOTES)
        app->notes = ARENA_NEW(app->record.arena, AppNotes, 1);
    return (AppNotes *)app->notes;
}

// The usual statuses are shared instead of copied into every record.
static const char *keep_status(Arena *arena, const cJSON *node, const char *path)
{
    static const char *const USUAL[] = {"Synced",      "Healthy", "Succeeded", "OutOfSync", "Degraded",
                                        "Progressing", "Missing", "Unknown",   "Running",   "default",
                                        "HEAD",        "main",    "master"};
    const char *text = json_text(node, path);
    for (size_t i = 0; text && i < G_N_ELEMENTS(USUAL); i++)
        if (text_is(text, USUAL[i]))
            return USUAL[i];
    return text_is_empty(text) ? NULL : text_keep(arena, text);
}

static const cJSON *first_source(const cJSON *spec)
{
    return json_first(spec, "sources") ? json_first(spec, "sources") : json_at(spec, "source");
}

static const cJSON *shown_source(const cJSON *spec)
{
    const cJSON *hydrator = json_at(spec, "sourceHydrator");
    if (!hydrator)
        return first_source(spec);
    return json_at(hydrator,
                   text_is_empty(json_text(hydrator, "syncSource.repoURL")) ? "drySource" : "syncSource");
}

static void append_release(GString *releases, const cJSON *source)
{
    const char *chart = json_text(source, "chart"), *repo = text_or(json_text(source, "repoURL"), "-");
    g_string_append_printf(
        releases, "%s%s%s%s@%s", releases->len ? "," : "", repo,
        text_is_empty(chart) || g_str_has_suffix(repo, "/") ? "" : "/", text_or(chart, ""),
        text_or(json_text(source, "targetRevision"), text_or(json_text(source, "targetBranch"), "HEAD")));
}

// A chart's version may be a range with a comma in it.
static const char *read_releases(Arena *arena, const cJSON *spec)
{
    GString *releases = arena_string(arena);
    const cJSON *source = shown_source(spec);
    for (const bool several = source && !source->string; source; source = several ? source->next : NULL) {
        const size_t start = releases->len + (releases->len > 0);
        append_release(releases, source);
        g_strdelimit(releases->str + start, ",", ' ');
    }
    return text_or(text_keep(arena, releases->str), NULL);
}

static const char *read_images(Arena *arena, const cJSON *status)
{
    const cJSON *first = json_first(status, "summary.images");
    if (!first || !first->next)
        return json_keep(arena, first, "");
    GString *joined = arena_string(arena);
    JSON_EACH (image, status, "summary.images")
        g_string_append(g_string_append(joined, joined->len ? "," : ""), text_or(json_text(image, ""), "?"));
    return text_keep_up_to(arena, joined->str, MESSAGE_LIMIT);
}

// An app runs its target only if it is Synced, and else what it last deployed.
static const char *read_past_deployment(Arena *arena, const cJSON *status)
{
    const cJSON *last = json_first(status, "history");
    while (last && last->next)
        last = last->next;
    return text_is(json_text(status, "sync.status"), "Synced") ? NULL : decode_revisions(arena, last);
}

static const char *read_initiator(Arena *arena, const cJSON *holder)
{
    return text_or(json_keep(arena, holder, "initiatedBy.username"),
                   json_is_true(holder, "initiatedBy.automated") ? AUTO_SYNC : NULL);
}

static const char *read_history(Arena *arena, const cJSON *status, double now)
{
    GString *past = arena_string(arena);
    JSON_EACH (entry, status, "history") {
        const double at = json_time(entry, "deployedAt");
        if (!(at > now - PAST_DEPLOYMENT_SECONDS))
            continue;
        const char *user = text_or(read_initiator(arena, entry), "somebody");
        char *told = arena_printf(arena, "%08x%s%s%s", (unsigned)fmin(at, UINT32_MAX),
                                  short_revisions(arena, text_or(decode_revisions(arena, entry), "?")),
                                  text_is(user, AUTO_SYNC) ? "" : " ", text_is(user, AUTO_SYNC) ? "" : user);
        g_string_truncate(past, MESSAGE_LIMIT);
        g_string_prepend(g_string_prepend_c(past, '|'), g_strdelimit(told, "|", ' '));
    }
    return text_or(past->str, NULL);
}

// "parent:argoproj.io/Application:namespace/name". One that names another object was merely copied.
static const char *read_tracker(Arena *arena, const cJSON *object, const char *name)
{
    const char *id = decode_annotation(object, "argocd.argoproj.io/tracking-id");
    const char *end = id ? strstr(id, ":argoproj.io/Application:") : NULL;
    return end && end > id && text_is(strrchr(id, '/') + 1, name)
               ? text_keep_sized(arena, id, (size_t)(end - id))
               : NULL;
}

// Apps are many, so the texts that every one has are read first, and it gets no room to spare.
static App *new_app(const cJSON *object, double now)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    const cJSON *spec = json_at(object, "spec"), *source = shown_source(spec);
    const char *namespace = json_keep(scratch, object, "metadata.namespace");
    const char *name = json_keep(scratch, object, "metadata.name");
    if (text_is_empty(name))
        return NULL;
    const struct {
        size_t offset;
        const char *text;
    } texts[] = {
#define TEXT(member, value) {.offset = offsetof(App, member), .text = (value)}
        TEXT(project, pool_share(text_or(json_keep(scratch, spec, "project"), NULL))),
        TEXT(server, pool_share(json_keep(scratch, spec, "destination.server"))),
        TEXT(cluster_name, pool_share(json_keep(scratch, spec, "destination.name"))),
        TEXT(repo, pool_share(json_keep(scratch, source, "repoURL"))),
        TEXT(target, pool_share(text_or(json_keep(scratch, source, "targetRevision"), NULL))),
        TEXT(labels, pool_share(decode_pairs(scratch, json_at(object, "metadata.labels")))),
        TEXT(releases, pool_share(read_releases(scratch, spec))),
        TEXT(set,
             pool_share(json_keep(
                 scratch, json_find(object, "metadata.ownerReferences", "kind", "ApplicationSet"), "name"))),
        TEXT(tracked_by, pool_share(read_tracker(scratch, object, name))),
        TEXT(initiator,
             pool_share(read_initiator(scratch, json_at(object, "status.operationState.operation")))),
        // These are too often an app's own to be worth a place in the pool.
        TEXT(target_namespace, json_keep(scratch, spec, "destination.namespace")),
        TEXT(revision, decode_revisions(scratch, json_at(object, "status.sync"))),
        TEXT(deployed, text_or(read_past_deployment(scratch, json_at(object, "status")), NULL)),
        TEXT(images, read_images(scratch, json_at(object, "status"))),
        TEXT(past, read_history(scratch, json_at(object, "status"), now)),
#undef TEXT
    };
    size_t room = record_room_for(namespace, name);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        room += pool_room_for(texts[i].text);
    App *app = RECORD_NEW(App, room, namespace, name);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        G_STRUCT_MEMBER(const char *, app, texts[i].offset) = pool_keep(app->record.arena, texts[i].text);
    app->notes = &NO_NOTES;
    return app;
}

static void read_spec(App *app, const cJSON *spec)
{
    Arena *arena = app->record.arena;
    const cJSON *automated = json_at(spec, "syncPolicy.automated");
    const cJSON *hydrator = json_at(spec, "sourceHydrator");
    app->source_hash = source_hash(hydrator ? json_at(hydrator, "syncSource") : first_source(spec));
    app->hydrates = hydrator;
    app->automated = cJSON_IsObject(automated) && !cJSON_IsFalse(json_at(automated, "enabled"));
    app->self_heal = app->automated && json_is_true(automated, "selfHeal");
    app->prunes = app->automated && json_is_true(automated, "prune");
    app->respects_ignores = json_find(spec, "syncPolicy.syncOptions", "", "RespectIgnoreDifferences=true");
    JSON_EACH (rule, spec, "ignoreDifferences")
        if (mentions_replicas(rule))
            decode_prepend(arena, &notes_of(app)->replica_ignores, decode_resource(arena, rule));
}

// Argo CD stops at a spec that it refuses, so any other error beside that one is old.
static int gravity(const char *type)
{
    static const char *const GRAVEST_LAST[] = {"UnknownError", "ComparisonError", "InvalidSpecError",
                                               "DeletionError"};
    for (size_t i = 0; i < G_N_ELEMENTS(GRAVEST_LAST); i++)
        if (text_is(type, GRAVEST_LAST[i]))
            return (int)i + 2;
    return g_str_has_suffix(type, "Error");
}

static void read_conditions(App *app, const cJSON *status)
{
    Arena *arena = app->record.arena;
    const cJSON *gravest = NULL;
    int most = 0;
    JSON_EACH (condition, status, "conditions") {
        const char *type = text_or(json_text(condition, "type"), "");
        if (gravity(type) > most) {
            most = gravity(type);
            gravest = condition;
        }
        app->comparison_error |= text_is(type, "ComparisonError") || text_is(type, "UnknownError");
        app->spec_error |= text_is(type, "InvalidSpecError");
        app->sync_error |= text_is(type, "SyncError");
        if (!app->notes->shared && text_is(type, "SharedResourceWarning"))
            notes_of(app)->shared = json_keep(arena, condition, "message");
        if (!app->notes->excluded && text_is(type, "ExcludedResourceWarning"))
            notes_of(app)->excluded = json_keep(arena, condition, "message");
        if (!app->notes->repeated && text_is(type, "RepeatedResourceWarning"))
            notes_of(app)->repeated = json_keep(arena, condition, "message");
    }
    app->error = error_keep(arena, text_or(json_text(gravest, "message"), json_text(gravest, "type")));
    app->error_since = json_time(gravest, "lastTransitionTime");
}

static void read_resources(App *app, const cJSON *status)
{
    const bool local = text_is(app->server, IN_CLUSTER_SERVER) || text_is(app->cluster_name, IN_CLUSTER_NAME);
    JSON_EACH (resource, status, "resources") {
        const char *kind = json_text(resource, "kind");
        const bool differs = text_is(json_text(resource, "status"), "OutOfSync"),
                   gone = json_is_true(resource, "requiresPruning");
        app->differing += differs;
        app->prunable += differs && gone;
        if (differs && !gone && app->automated && !app->self_heal && !app->notes->drifted)
            notes_of(app)->drifted = decode_blame(app->record.arena, resource, NULL);
        if (!app->notes->unhealthy && text_is(json_text(resource, "health.status"), app->health) &&
            app_has_culprit(app))
            notes_of(app)->unhealthy =
                decode_blame(app->record.arena, resource, json_text(resource, "health.message"));
        app->has_autoscaler |= text_is(kind, "HorizontalPodAutoscaler") || text_is(kind, "ScaledObject");
        if (local &&
            (text_is(kind, "Deployment") || text_is(kind, "StatefulSet") || text_is(kind, "Rollout")))
            decode_prepend(app->record.arena, &app->workloads, decode_resource(app->record.arena, resource));
    }
}

static void read_operation(App *app, const cJSON *state)
{
    Arena *arena = app->record.arena;
    const cJSON *sync = json_at(state, "operation.sync");
    app->phase = keep_status(arena, state, "phase");
    app->operation_started_at = json_time(state, "startedAt");
    app->operation_finished_at = json_time(state, "finishedAt");
    app->retries = json_int(state, "retryCount", 0);
    app->heal_attempts = json_int(sync, "autoHealAttemptsCount", 0);
    app->dry_run = json_is_true(sync, "dryRun");
    app->healing = json_is_true(state, "operation.initiatedBy.automated") && json_first(sync, "resources");
    if (!text_is(app->phase, "Succeeded"))
        app->operation_message = text_or(error_keep(arena, json_text(state, "message")), NULL);
    const char *retry =
        app->operation_message ? g_strrstr(app->operation_message, ". Retrying attempt #") : NULL;
    if (retry)
        notes_of(app)->failure =
            arena_strndup(arena, app->operation_message, (size_t)(retry - app->operation_message));

    const cJSON *result = json_at(state, "syncResult");
    const bool at_target = app->revision && text_is(json_text(result, "revision"), app->revision);
    app->tried_revision = at_target ? app->revision : text_or(decode_revisions(arena, result), NULL);
    app->synced_revision = text_is(app->sync, "Synced") ? app->revision
                           : app->dry_run               ? NULL
                                                        : app->tried_revision;
}

// It sets no condition, and the app stays Synced to the last commit that was hydrated.
static void read_hydration(App *app, const cJSON *operation)
{
    app->hydration_error = !app->error && text_is(json_text(operation, "phase"), "Failed");
    if (app->hydration_error) {
        app->error = text_or(error_keep(app->record.arena, json_text(operation, "message")), "no message");
        app->error_since = json_time(operation, "finishedAt");
    }
    if (app->hydrates && (!operation || text_is(json_text(operation, "phase"), "Hydrating")))
        notes_of(app)->unhydrated_since = fmax(app->created_at, json_time(operation, "startedAt"));
}

// A source has a type only once it has been rendered.
static bool renders_nothing(const cJSON *object)
{
    return !json_first(object, "status.resources") &&
           (json_has(object, "status.sourceType") || json_has(object, "status.sourceTypes")) &&
           !json_is_true(object, "spec.syncPolicy.automated.allowEmpty");
}

static void read_status(App *app, const cJSON *status)
{
    Arena *arena = app->record.arena;
    app->sync = keep_status(arena, status, "sync.status");
    app->deployed = text_is(app->sync, "Synced") ? app->revision : app->deployed;
    app->health = keep_status(arena, status, "health.status");
    app->health_changed_at = json_time(status, "health.lastTransitionTime");
    app->reconciled_at = json_time(status, "reconciledAt");
    read_operation(app, json_at(status, "operationState"));
    read_conditions(app, status);
    read_hydration(app, json_at(status, "sourceHydrator.currentOperation"));
    read_resources(app, status);
}

// The count carries over between syncs, so only its rise says that something is fighting now. Before 2.13
// there is none, and each heal is a new operation.
static void inherit_heals(App *app, const App *old, double now)
{
    const bool counting =
        old && text_is(old->revision, app->revision) && app->heal_attempts >= old->heal_attempts;
    const int rise = !counting ? 0
                     : app->heal_attempts
                         ? app->heal_attempts - old->heal_attempts
                         : app->healing && app->operation_started_at > old->operation_started_at;
    const bool recent = counting && now - old->healed_at < HEAL_WINDOW;
    app->heals = rise + (recent ? old->heals : 0);
    app->healed_at = rise ? now : counting ? old->healed_at : 0;
}

static void inherit_changes(App *app, const App *old, double now)
{
    const bool same_step =
        text_is(old->phase, app->phase) && text_is(old->operation_message, app->operation_message);
    app->operation_changed_at = same_step ? old->operation_changed_at : now;
    app->sync_changed_at = text_is(old->sync, app->sync) ? old->sync_changed_at : now;
    if (isnan(app->health_changed_at))
        app->health_changed_at = text_is(old->health, app->health) ? old->health_changed_at : now;
    // While an attempt runs, the status no longer says why the last one failed.
    if (!app->notes->failure && app->retries && app->operation_started_at == old->operation_started_at)
        notes_of(app)->failure = arena_strdup(app->record.arena, old->notes->failure);
    // A condition's time moves whenever its words do.
    if (app->error && old->error)
        app->error_since = fmin(app->error_since, old->error_since);
}

static void inherit_app(App *app, const Decoding *decoding)
{
    const App *previous = decoding->previous, *old = previous && !previous->outline ? previous : NULL;
    const bool stayed = old && old->created_at == app->created_at && old->skipped == app->skipped &&
                        text_is(old->server, app->server) && text_is(old->cluster_name, app->cluster_name);
    app->placed_at = stayed ? old->placed_at : decoding->first_list ? 0 : decoding->now;

    // A webhook may ask again and again, so a request only waits while nothing is reconciled.
    const bool waits = app->refresh_requested || (app->operation_requested && !phase_is_running(app->phase));
    const bool waited = old && !isnan(old->requested_at) && !(app->reconciled_at > old->reconciled_at);
    app->requested_at = !waits ? NAN : waited ? old->requested_at : decoding->now;
    app->operation_changed_at = app->sync_changed_at = NAN;
    if (old)
        inherit_changes(app, old, decoding->now);
    inherit_heals(app, old, decoding->now);
}

void *decode_app(const Decoding *decoding)
{
    const cJSON *object = decoding->object;
    App *app = new_app(object, decoding->now);
    if (!app)
        return NULL;
    app->created_at = fmax(0, json_time(object, "metadata.creationTimestamp"));
    app->deleting = json_has(object, "metadata.deletionTimestamp");
    app->deleted_at = json_time(object, "metadata.deletionTimestamp");
    app->watches_paths = decode_annotation(object, "argocd.argoproj.io/manifest-generate-paths");
    app->skipped = text_is_true(decode_annotation(object, SKIP_ANNOTATION));
    app->refresh_requested = decode_annotation(object, REFRESH_ANNOTATION);
    app->operation_requested = json_has(object, "operation");
    read_spec(app, json_at(object, "spec"));
    read_status(app, json_at(object, "status"));
    app->empty = text_is(app->sync, "Synced") && renders_nothing(object);
    const char *note = app->automated ? NULL : decode_pause_note(object);
    const char *settings = note ? g_strrstr(note, PAUSE_SETTINGS_LEAD) : NULL;
    if (settings)
        notes_of(app)->paused = text_keep_sized(app->record.arena, note, (size_t)(settings - note));
    inherit_app(app, decoding);
    return app;
}

App *decode_app_outline(const char *namespace, const cJSON *cells, AppColumns columns)
{
    const char *name = json_text(cJSON_GetArrayItem(cells, columns.name), "");
    const cJSON *revision = cJSON_GetArrayItem(cells, columns.revision);
    if (text_is_empty(name))
        return NULL;
    App *app = RECORD_NEW(App, record_room_for(namespace, name) + arena_room_for(json_text(revision, "")),
                          namespace, name);
    Arena *arena = app->record.arena;
    app->outline = app->early = true;
    app->notes = &NO_NOTES;
    app->sync = keep_status(arena, cJSON_GetArrayItem(cells, columns.sync), "");
    app->health = keep_status(arena, cJSON_GetArrayItem(cells, columns.health), "");
    app->project = keep_status(arena, cJSON_GetArrayItem(cells, columns.project), "");
    app->revision = text_or(json_keep(arena, revision, ""), NULL);
    app->reconciled_at = app->requested_at = app->operation_started_at = NAN;
    return app;
}
