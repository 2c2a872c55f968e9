// A whole Application, for its page. The values of Helm parameters are left out: they often hold secrets.
#include "decode/common.h"
#include "decode/details.h"
#include "decode/source_hash.h"
#include "decode/spec.h"

static const char *field(Arena *arena, const cJSON *node, const char *path)
{
    return text_or(json_keep(arena, node, path), "-");
}

static const char *whole_message(Arena *arena, const cJSON *holder)
{
    return text_or(text_keep_up_to(arena, json_text(holder, "message"), MESSAGE_LIMIT), "-");
}

static const GPtrArray *read_overrides(Arena *arena, const cJSON *source)
{
    GPtrArray *overrides = arena_list(arena);
    JSON_EACH (parameter, source, "helm.parameters")
        g_ptr_array_add(overrides, arena_printf(arena, "parameter %s", field(arena, parameter, "name")));
    if (json_has(source, "helm.values") || json_has(source, "helm.valuesObject"))
        g_ptr_array_add(overrides, (char *)"inline values");
    JSON_EACH (image, source, "kustomize.images")
        g_ptr_array_add(overrides, arena_printf(arena, "image %s", field(arena, image, "")));
    return overrides;
}

static AppSource *read_source(Arena *arena, const cJSON *source, const char *revision)
{
    const char *what = json_text(source, "chart") ? "chart" : json_text(source, "path") ? "path" : "ref";
    AppSource *result = ARENA_NEW(arena, AppSource, 1);
    *result = (AppSource){.repo = field(arena, source, "repoURL"),
                          .content = arena_printf(arena, "%s %s", what, field(arena, source, what)),
                          .target = text_or(json_keep(arena, source, "targetRevision"), "HEAD"),
                          .revision = revision,
                          .overrides = read_overrides(arena, source)};
    return result;
}

// What is synced is the hydrated branch, and the app's revision is a commit of that.
static AppSource *read_hydration(Arena *arena, AppDetail *detail, const cJSON *app)
{
    const cJSON *hydrator = json_at(app, "spec.sourceHydrator"),
                *status = json_at(app, "status.sourceHydrator");
    const cJSON *current = json_at(status, "currentOperation");
    detail->dry_source =
        read_source(arena, json_at(hydrator, "drySource"),
                    text_or(json_keep(arena, status, "lastSuccessfulOperation.drySHA"), "not hydrated yet"));
    if (current && !text_is(json_text(current, "phase"), "Hydrated")) {
        detail->hydration_phase = field(arena, current, "phase");
        detail->hydration_message = whole_message(arena, current);
    }
    AppSource *synced =
        read_source(arena, json_at(hydrator, "syncSource"), field(arena, app, "status.sync.revision"));
    synced->repo = text_or(json_keep(arena, hydrator, "syncSource.repoURL"), detail->dry_source->repo);
    synced->target = field(arena, hydrator, "syncSource.targetBranch");
    return synced;
}

static const GPtrArray *read_sources(Arena *arena, AppDetail *detail, const cJSON *app)
{
    if (json_has(app, "spec.sourceHydrator"))
        return arena_list_of(arena, read_hydration(arena, detail, app));
    if (!json_first(app, "spec.sources"))
        return arena_list_of(arena, read_source(arena, json_at(app, "spec.source"),
                                                field(arena, app, "status.sync.revision")));
    GPtrArray *sources = arena_list(arena);
    const cJSON *revision = json_first(app, "status.sync.revisions");
    JSON_EACH (source, app, "spec.sources") {
        g_ptr_array_add(sources, read_source(arena, source, field(arena, revision, "")));
        revision = revision ? revision->next : NULL;
    }
    return sources;
}

static const GPtrArray *read_conditions(Arena *arena, const cJSON *app)
{
    GPtrArray *conditions = arena_list(arena);
    JSON_EACH (entry, app, "status.conditions") {
        if (text_is(json_text(entry, "type"), PAUSE_CONDITION))
            continue;
        Condition *condition = ARENA_NEW(arena, Condition, 1);
        *condition = (Condition){.type = field(arena, entry, "type"),
                                 .message = whole_message(arena, entry),
                                 .since = json_time(entry, "lastTransitionTime")};
        g_ptr_array_add(conditions, condition);
    }
    return conditions;
}

static const char *initiator(Arena *arena, const cJSON *holder)
{
    return json_is_true(holder, "initiatedBy.automated") ? "auto-sync"
                                                         : field(arena, holder, "initiatedBy.username");
}

static const Operation *read_operation(Arena *arena, const cJSON *state)
{
    const char *phase = json_keep(arena, state, "phase");
    if (!phase)
        return NULL;
    GPtrArray *obstacles = arena_list(arena);
    // A plain resource's hookPhase stays Running even after it has synced.
    JSON_EACH (resource, text_is(phase, "Succeeded") ? NULL : state, "syncResult.resources") {
        const char *hook_phase = json_text(resource, "hookPhase");
        const bool awaited =
            phase_is_running(phase) && json_has(resource, "hookType") && text_is(hook_phase, "Running");
        const bool failed =
            text_is(json_text(resource, "status"), "SyncFailed") || text_is(hook_phase, "Failed");
        if (!awaited && !failed)
            continue;
        Obstacle *obstacle = ARENA_NEW(arena, Obstacle, 1);
        *obstacle = (Obstacle){.ref = decode_resource(arena, resource),
                               .message = whole_message(arena, resource),
                               .failed = failed};
        g_ptr_array_add(obstacles, obstacle);
    }
    Operation *operation = ARENA_NEW(arena, Operation, 1);
    *operation = (Operation){.phase = phase,
                             .revision = decode_revisions(arena, json_at(state, "syncResult")),
                             .initiator = initiator(arena, json_at(state, "operation")),
                             .message = whole_message(arena, state),
                             .started_at = json_time(state, "startedAt"),
                             .dry_run = json_is_true(state, "operation.sync.dryRun"),
                             .obstacles = obstacles};
    return operation;
}

// Without manifests, Argo CD finds none of the resources among them.
static const GPtrArray *read_resources(Arena *arena, const cJSON *app, bool compared)
{
    GPtrArray *resources = arena_list(arena);
    JSON_EACH (entry, app, "status.resources") {
        const bool hook = json_is_true(entry, "hook");
        AppResource *resource = ARENA_NEW(arena, AppResource, 1);
        *resource = (AppResource){.ref = decode_resource(arena, entry),
                                  .sync = json_keep(arena, entry, "status"),
                                  .version = json_keep(arena, entry, "version"),
                                  .health = json_keep(arena, entry, "health.status"),
                                  .message = json_keep(arena, entry, "health.message"),
                                  .hook = hook,
                                  .left_git = compared && !hook && json_is_true(entry, "requiresPruning")};
        g_ptr_array_add(resources, resource);
    }
    return resources;
}

static const GPtrArray *read_past_sources(Arena *arena, const cJSON *entry)
{
    GPtrArray *sources = arena_list(arena);
    const bool several = json_first(entry, "sources");
    const cJSON *source = several ? json_first(entry, "sources") : json_at(entry, "source"),
                *revision = several ? json_first(entry, "revisions") : json_at(entry, "revision");
    for (; source && revision; source = several ? source->next : NULL, revision = revision->next) {
        const char *content = text_or(json_text(source, "chart"), json_text(source, "path"));
        if (text_is_empty(content) && json_has(source, "ref"))
            continue;
        PastSource *past = ARENA_NEW(arena, PastSource, 1);
        *past = (PastSource){.name = text_keep(arena, text_or(content, ".")),
                             .revision = field(arena, revision, "")};
        for (int form = 0; form < SOURCE_HASH_FORMS; form++)
            past->hashes[form] = deployed_source_hash(source, entry, form);
        g_ptr_array_add(sources, past);
    }
    return sources;
}

static const GPtrArray *read_history(Arena *arena, const cJSON *app)
{
    GPtrArray *history = arena_list(arena);
    JSON_EACH (entry, app, "status.history") {
        PastSync *sync = ARENA_NEW(arena, PastSync, 1);
        *sync = (PastSync){.revision = decode_revisions(arena, entry),
                           .initiator = initiator(arena, entry),
                           .id = json_number(entry, "id"),
                           .deployed_at = json_time(entry, "deployedAt"),
                           .sources = read_past_sources(arena, entry)};
        g_ptr_array_add(history, sync);
    }
    return history;
}

const AppDetail *decode_app_detail(Arena *arena, const cJSON *app)
{
    const cJSON *destination = json_at(app, "spec.destination");
    const char *failure = decode_comparison_failure(arena, app);
    AppDetail *detail = ARENA_NEW(arena, AppDetail, 1);
    *detail = (AppDetail){
        .namespace = field(arena, app, "metadata.namespace"),
        .controller_namespace = json_keep(arena, app, "status.controllerNamespace"),
        .cluster = text_or(json_keep(arena, destination, "server"), json_keep(arena, destination, "name")),
        .target_namespace = text_or(json_keep(arena, destination, "namespace"), NULL),
        .sync = json_keep(arena, app, "status.sync.status"),
        .comparison_failure = failure,
        .reconciled_at = json_time(app, "status.reconciledAt"),
        .operation = read_operation(arena, json_at(app, "status.operationState")),
        .conditions = read_conditions(arena, app),
        .resources = read_resources(arena, app, !failure),
        .history = read_history(arena, app),
    };
    detail->sources = read_sources(arena, detail, app);
    // The status's revisions are then those of other sources.
    if (!spec_is_compared(arena, app))
        EACH (AppSource, source, detail->sources)
            source->revision = NULL;
    return detail;
}
