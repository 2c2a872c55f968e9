// Finds out whether an ApplicationSet or a parent app would undo a change to an app's auto-sync.
#include "actions/checks.h"
#include "actions/effects.h"
#include "actions/steps.h"
#include "analysis/fleet/owners.h"
#include "collect/details.h"
#include "decode/common.h"
#include "decode/ignore_rules.h"
#include "decode/objects.h"
#include "util/text.h"

typedef struct {
    JobRun *run;
    const char *field; // that is to change
    bool adds;         // the app does not have it yet
    bool replaced;     // a sync of the parent replaces the app whole
} Inquiry;

static bool is_ignored(const GPtrArray *rules, const char *app, const char *field)
{
    for (guint i = 0; rules && i < rules->len; i++) {
        const IgnoredField *rule = rules->pdata[i];
        if (text_is(text_or(rule->app, app), app) && *rule->field && g_str_has_prefix(field, rule->field) &&
            strchr("/", field[strlen(rule->field)]))
            return true;
    }
    return false;
}

// A policy that is given to the controller goes before the set's own, unless it allows otherwise.
static bool set_updates_apps(const Snapshot *snapshot, const AppSet *set)
{
    const KeyValues *parameters = snapshot_get_named(snapshot, KIND_CONFIGMAP, "argocd-cmd-params-cm");
    const char *general = key_value(parameters, "applicationsetcontroller.policy"),
               *overrides = key_value(parameters, "applicationsetcontroller.enable.policy.override");
    const bool may_differ = text_is_empty(overrides) ? text_is_empty(general) : text_is_true(overrides);
    const char *policy = may_differ && set->policy ? set->policy : general;
    return !text_is(policy, "create-only") && !text_is(policy, "create-delete");
}

static const char *set_refusal(const Reading *reading, const char *field)
{
    const App *app = reading->app;
    const AppSet *set = app_set(reading->snapshot, app);
    const char *unread = reading->snapshot->sources[KIND_APPSET].error;
    if (app->set && !set && unread)
        return arena_printf(reading->scratch,
                            "its ApplicationSet %s may undo this, and cannot be read to tell: %s", app->set,
                            unread);
    if (!set || !set_updates_apps(reading->snapshot, set) ||
        is_ignored(set->ignored, app->record.name, field))
        return NULL;
    return arena_printf(
        reading->scratch,
        "the ApplicationSet %s would undo a change to its auto-sync. Change syncPolicy in the set's "
        "template, or give the set ignoreApplicationDifferences: [{jsonPointers: "
        "[/spec/syncPolicy]}]",
        app->set);
}

static bool manages(const cJSON *parent, const Record *app)
{
    JSON_EACH (resource, parent, "status.resources")
        if (text_is(json_text(resource, "kind"), "Application") &&
            text_is(json_text(resource, "name"), app->name) &&
            text_is(json_text(resource, "namespace"), app->namespace))
            return true;
    return false;
}

static bool parent_ignores(Arena *arena, const Inquiry *inquiry, const cJSON *parent, const Record *app)
{
    const KeyValues *settings =
        snapshot_get_named(connection_peek(inquiry->run->context->connection), KIND_CONFIGMAP, "argocd-cm");
    GPtrArray *rules = arena_list(arena);
    JSON_EACH (rule, parent, "spec.ignoreDifferences")
        if (text_glob(text_or(json_text(rule, "kind"), ""), "Application") &&
            text_glob(text_or(json_text(rule, "group"), ""), "argoproj.io"))
            decode_ignored_fields(arena, rule, rules);
    return is_ignored(rules, app->name, inquiry->field) ||
           is_ignored(settings ? settings->ignored_app_fields : NULL, app->name, inquiry->field);
}

static void judge_parent(const Inquiry *inquiry, const cJSON *object, Arena *scratch)
{
    JobRun *run = inquiry->run;
    const Record app = app_names(scratch, run->job.app);
    const App *parent = arena_own(scratch, decode_app(&(Decoding){.object = object}), record_free);
    if (!parent || !manages(object, &app))
        return;
    const char *name = app_title(&parent->record, connection_peek(run->context->connection)->namespace);
    const bool ignores = parent_ignores(scratch, inquiry, object, &app);
    const bool replaces = inquiry->replaced || app_has_sync_option(object, "Replace=true");
    // A field that Git does not mention is no difference, and applying leaves it alone.
    if (inquiry->adds && !replaces)
        return;
    if (parent->self_heal && !ignores && !inquiry->adds)
        job_refuse_if(
            run, arena_printf(scratch,
                              "its parent app %s heals itself, and would undo a change to its auto-sync. "
                              "Change syncPolicy in %s, or turn the parent's auto-sync off first",
                              name, text_or(parent->repo, "Git")));
    else if (!ignores || !parent->respects_ignores)
        run->warning = arena_printf(job_arena(run), "the next sync of its parent app %s may undo that", name);
}

static void on_parent(void *context, const cJSON *object, const Outcome *outcome)
{
    const Inquiry *inquiry = context;
    g_autoptr(Arena) scratch = arena_new(0);
    job_resume(inquiry->run);
    if (object)
        judge_parent(inquiry, object, scratch);
    else if (outcome->kind != ERROR_NOT_FOUND)
        job_refuse_if(inquiry->run,
                      arena_printf(scratch, "its parent app may undo this, and cannot be read to tell: %s",
                                   text_or(outcome->error, "no Application")));
}

void check_keepers_then(JobRun *run, const Reading *reading, JobStep *then)
{
    const Snapshot *snapshot = reading->snapshot;
    const char *field = autosync_field(reading->object, argocd_version(snapshot));
    const char *parent =
        app_claimed_parent(reading->scratch, snapshot, reading->app, tracking_label(snapshot));
    if (job_refuse_if(run, set_refusal(reading, field)))
        return;
    if (!parent) {
        then(run, reading);
        return;
    }
    Inquiry *inquiry = ARENA_NEW(job_arena(run), Inquiry, 1);
    *inquiry = (Inquiry){
        .run = run,
        .field = field,
        .adds = !json_has(reading->object, g_strdelimit(arena_strdup(reading->scratch, field + 1), "/", '.')),
        .replaced = text_has(decode_annotation(reading->object, OPTIONS_ANNOTATION), "Replace=true")};
    run->resume = then;
    run->request = connection_json(
        run->context->connection,
        &(ApiRequest){.method = HTTP_GET, .path = app_path(reading->scratch, parent)}, on_parent, inquiry);
}
