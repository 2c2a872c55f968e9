// Follows Rollback and resolveSourceRevisions in Argo CD's server, and --resource in its command.
#include "actions/aim.h"

#include "actions/checks.h"
#include "actions/comparison.h"
#include "analysis/delivery/prospect.h"
#include "analysis/fleet/owners.h"
#include "analysis/fleet/settings.h"
#include "decode/objects.h"
#include "util/text.h"

bool is_resource_selector(const char *text)
{
    return g_regex_match_simple("^!?[^:/]*:[^:/]+:([^/]*/)?[^/]+$", text, G_REGEX_DOLLAR_ENDONLY, 0);
}

bool is_revision(const char *text)
{
    return g_regex_match_simple("^(?!-)(?=.*[^,])[[:graph:]]{1,500}$", text,
                                G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0);
}

static bool part_matches(const char *part, const cJSON *resource, const char *member)
{
    return text_is(part, "*") || text_is(part, text_or(json_text(resource, member), ""));
}

static bool selector_matches(const char *selector, const cJSON *resource)
{
    g_auto(GStrv) parts = g_strsplit(selector + (*selector == '!'), ":", 3);
    char *name = parts[2];
    const char *namespace = strchr(name, '/') ? strsep(&name, "/") : "";
    return part_matches(parts[0], resource, "group") && part_matches(parts[1], resource, "kind") &&
           part_matches(name, resource, "name") &&
           part_matches(text_or(namespace, "*"), resource, "namespace");
}

static bool is_selected(const GPtrArray *selectors, const cJSON *resource)
{
    bool includes = false, included = false;
    EACH (const char, selector, selectors) {
        const bool matches = selector_matches(selector, resource);
        if (*selector == '!' && matches)
            return false;
        includes |= *selector != '!';
        included |= matches;
    }
    return included || !includes;
}

// An empty list would sync all of them, and a mistyped one would be left out without a word.
static const char *choose_resources(Aim *aim, const GPtrArray *selectors, const Reading *reading)
{
    GPtrArray *chosen = arena_list(reading->scratch);
    JSON_EACH (resource, reading->object, "status.resources")
        if (is_selected(selectors, resource))
            g_ptr_array_add(chosen, (cJSON *)resource);
    aim->resources = chosen;
    aim->partial = selectors->len;
    EACH (const char, selector, selectors) {
        bool found = *selector == '!';
        JSON_EACH (resource, found ? NULL : reading->object, "status.resources")
            found |= selector_matches(selector, resource);
        if (!found)
            return arena_printf(reading->scratch, "it has no resource %s", selector);
    }
    return aim->partial && !chosen->len ? "no resource is left to sync" : NULL;
}

static bool is_same_deployment(Arena *arena, const cJSON *a, const cJSON *b)
{
    const char *member = json_first(a, "sources") ? "sources" : "source";
    return a && b && text_is(decode_revisions(arena, a), decode_revisions(arena, b)) &&
           cJSON_Compare(json_at(a, member), json_at(b, member), true);
}

static const cJSON *deployment_before(const Reading *reading, int steps)
{
    const cJSON *history = json_at(reading->object, "status.history");
    return cJSON_GetArrayItem(history, json_count(history, "") - 1 - steps);
}

static bool last_was_rollback(const Reading *reading)
{
    return json_has(reading->object, "status.operationState.operation.sync.syncStrategy.apply");
}

// Only a whole sync that succeeds leaves a history entry. After any other the last entry is the good one,
// and it still is after a rollback to it that failed, or was a dry run.
static bool has_left_history(const Reading *reading)
{
    const App *app = reading->app;
    const cJSON *state = json_at(reading->object, "status.operationState");
    const bool recorded =
        text_is(app->phase, "Succeeded") && !app->dry_run && !json_first(state, "operation.sync.resources");
    if (!app->phase || recorded || app->healing)
        return false;
    const bool at_last =
        is_same_deployment(reading->scratch, deployment_before(reading, 0), json_at(state, "syncResult"));
    return last_was_rollback(reading) ? at_last : !at_last && !app->dry_run;
}

// What a rollback would take back. After one that failed, only the target is left to tell of that.
static const char *last_synced(const Reading *reading)
{
    if (!has_left_history(reading))
        return decode_revisions(reading->scratch, deployment_before(reading, 0));
    return last_was_rollback(reading) ? reading->app->revision : reading->app->tried_revision;
}

// An app is also Synced to a commit that changed nothing of it, and its last deployment is then another's.
static const char *check_part_of_release(const Terms *terms, const Reading *reading)
{
    const char *synced = last_synced(reading);
    if (terms->from ? revisions_have(synced, NULL, terms->from)
                    : !terms->selected || text_is(synced, reading->app->revision))
        return NULL;
    return terms->from
               ? arena_printf(reading->scratch, "its last sync was to %s, and not to %s",
                              text_or(short_revisions(reading->scratch, synced), "nothing"), terms->from)
               : "its last sync was not to its target, so it may be no part of this release; name it, "
                 "or give --from, to roll it back";
}

// The revision that is to be taken back may have been deployed several times over.
static const cJSON *previous_deployment(const Reading *reading, const char *from)
{
    int steps = has_left_history(reading) ? 0 : 1;
    while (from &&
           revisions_have(decode_revisions(reading->scratch, deployment_before(reading, steps)), NULL, from))
        steps++;
    return deployment_before(reading, steps);
}

// A rollback is a deployment too, so the one before it is the very one that it took back.
static bool was_taken_back(const Reading *reading)
{
    const char *last = decode_revisions(reading->scratch, deployment_before(reading, 0)),
               *before = decode_revisions(reading->scratch, deployment_before(reading, 1));
    return last_was_rollback(reading) && text_is(reading->app->tried_revision, last) &&
           !text_is(before, last);
}

static const char *choose_deployment(Aim *aim, const Terms *terms, const Reading *reading)
{
    const bool left = has_left_history(reading);
    const cJSON *entry = terms->deployment == NONE ? previous_deployment(reading, terms->from) : NULL;
    JSON_EACH (other, reading->object, "status.history")
        entry = terms->deployment != NONE && json_int(other, "id", NONE) == terms->deployment ? other : entry;
    if (!entry)
        return terms->deployment == NONE
                   ? "its history has no earlier deployment"
                   : arena_printf(reading->scratch, "its history has no deployment %d", terms->deployment);
    const char *unconcerned = check_part_of_release(terms, reading);
    if (unconcerned)
        return unconcerned;
    if (terms->deployment == NONE && !left && was_taken_back(reading))
        return arena_printf(reading->scratch,
                            "it was rolled back already, and this would undo that; give the "
                            "ID of a deployment, such as %d for that one",
                            json_int(entry, "id", 0));
    if (text_is_empty(json_text(entry, "source.repoURL")) && !json_first(entry, "sources"))
        return "that history entry names no source; sync to its revision instead";
    aim->deployment = entry;
    aim->revisions = decode_revisions(reading->scratch, entry);
    aim->off_target = true;
    aim->repeats = !left && is_same_deployment(reading->scratch, entry, deployment_before(reading, 0));
    return NULL;
}

// Argo CD takes seven digits or more for a commit.
static bool is_target(const char *named, const char *target)
{
    return text_is(named, target) || (target && revision_is_commit(target, strlen(target)) &&
                                      strlen(named) >= 7 && g_str_has_prefix(target, named));
}

static const char *choose_revisions(Aim *aim, const char *wanted, const Reading *reading)
{
    Arena *arena = reading->scratch;
    const cJSON *spec = json_at(reading->object, "spec");
    const bool several = spec_has_several_sources(spec);
    const int count = several ? json_count(spec, "sources") : 1;
    if (wanted && (int)comma_items(arena, wanted)->len != count)
        return arena_printf(arena, "it has %s; give one revision for each, divided by commas",
                            text_count(arena, count, "source"));
    const cJSON *source = several ? json_first(spec, "sources") : spec_only_source(arena, spec);
    GString *revisions = arena_string(arena);
    for (int i = 0; i < count; i++, source = source ? source->next : NULL) {
        const char *named = comma_item(arena, wanted, i),
                   *target = comma_item(arena, reading->app->revision, i);
        const bool follows =
            text_is_empty(named) || text_is(named, text_or(json_text(source, "targetRevision"), "HEAD"));
        aim->needs_comparison |= follows;
        aim->off_target |= !follows && !is_target(named, target);
        g_string_append_printf(revisions, "%s%s", i ? "," : "", follows ? text_or(target, "") : named);
    }
    aim->revisions = revisions->str;
    aim->named = wanted;
    aim->needs_comparison |= !aim->off_target;
    return NULL;
}

// Before Argo CD 3.3 a progressive sync takes every app that is OutOfSync for outdated.
static const char *check_progressive_sync(const Reading *reading)
{
    const App *app = reading->app;
    const SetProgress *progress = set_progress(app_set(reading->snapshot, app), app->record.name);
    if (!progress || progress->step == NONE ||
        (version_at_least(argocd_version(reading->snapshot), 3, 3) && !text_is(progress->status, "Waiting") &&
         !text_is(progress->status, "Pending")))
        return NULL;
    return arena_printf(reading->scratch,
                        "the progressive sync of the ApplicationSet %s would sync it to its target again; "
                        "revert the commit in Git, or change the set's targetRevision",
                        app->set);
}

static const char *check_staying(Aim *aim, const Batch *batch, const Reading *reading)
{
    const bool rolls_back = aim->deployment;
    if (!aim->off_target || (batch->dry_run && !rolls_back && !batch->terms.may_pause))
        return NULL;
    aim->pauses = reading->app->automated;
    if (aim->pauses && !batch->terms.may_pause)
        return "auto-sync is on, and would undo this; --pause turns it off first";
    return check_progressive_sync(reading);
}

Aim aim_of(const JobRun *run, const Reading *reading)
{
    const Batch *batch = &run->batch->state;
    const bool rolls_back = job_is(run, ACTION_ROLLBACK);
    Aim aim = {.refusal = rolls_back ? rollback_refusal(reading) : sync_refusal(reading)};
    if (!aim.refusal)
        aim.refusal = rolls_back
                          ? choose_deployment(&aim, &batch->terms, reading)
                          : choose_revisions(&aim, text_or(run->revision, batch->terms.revision), reading);
    if (!aim.refusal && aim.needs_comparison)
        aim.refusal = comparison_refusal(reading->scratch, reading->app, reading->object);
    if (!aim.refusal)
        aim.refusal = choose_resources(&aim, batch->terms.resources, reading);
    if (!aim.refusal)
        aim.refusal = check_staying(&aim, batch, reading);
    return aim;
}

const char *reference_commit(const cJSON *references, const char *name)
{
    static const char *const PREFIXES[] = {"", "refs/heads/", "refs/tags/"};
    const char *found = NULL;
    JSON_EACH (pair, references, "") {
        const char *full = text_or(json_text(cJSON_GetArrayItem(pair, 0), ""), ""),
                   *commit = text_or(json_text(cJSON_GetArrayItem(pair, 1), ""), "");
        for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
            if (!g_str_has_prefix(full, PREFIXES[i]) || !text_is(full + strlen(PREFIXES[i]), name))
                continue;
            if (text_is(full, "HEAD") && g_str_has_prefix(commit, "ref: refs/"))
                return reference_commit(references, commit + strlen("ref: "));
            // A branch and a tag of one name are left for Argo CD to choose between.
            if (found || !revision_is_commit(commit, strlen(commit)))
                return NULL;
            found = commit;
        }
    }
    return found;
}
