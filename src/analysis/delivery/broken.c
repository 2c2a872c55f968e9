// The verdict on an app that cannot be compared, with the commit that is to blame.
#include "analysis/delivery/judge.h"

void index_failed_entries(Delivery *delivery)
{
    delivery->failed_entries = arena_map(delivery->arena);
    EACH (const CachedError, error, snapshot_list(delivery->snapshot, KIND_CACHED_ERROR)) {
        const CacheEntry *entry =
            snapshot_get(delivery->snapshot, KIND_CACHE_ENTRY, error->follow_up.record.key);
        if (error->message && entry && entry->app)
            g_ptr_array_add(arena_list_at(delivery->arena, delivery->failed_entries, entry->app),
                            (CacheEntry *)entry);
    }
}

// Later commits that leave the fault alone fail too, so the first since the app last synced is the one.
static const char *first_failed_commit(const Delivery *delivery, const App *app)
{
    const GPtrArray *entries =
        g_hash_table_lookup(delivery->failed_entries,
                            app_cache_name(delivery->arena, &app->record, delivery->snapshot->namespace));
    const char *commit = NULL;
    double earliest = INFINITY;
    for (guint i = 0; entries && i < entries->len; i++) {
        const CacheEntry *entry = entries->pdata[i];
        const CachedError *error = snapshot_get(delivery->snapshot, KIND_CACHED_ERROR, entry->record.key);
        if (error->first_failure_at < earliest && !(error->first_failure_at < app->operation_finished_at) &&
            text_is(error_essence(error->message), error_essence(app->error))) {
            earliest = error->first_failure_at;
            commit = entry->revision;
        }
    }
    return commit;
}

// "commit fc21b69: ", or nothing. While an app fails, its status names the branch instead of the commit.
static const char *name_commit(const Delivery *delivery, const App *app)
{
    if (!app_fails_to_render(app) || text_has(app->revision, ","))
        return "";
    const GitRefs *refs = snapshot_get(delivery->snapshot, KIND_GIT_REFS, app->repo);
    const char *head = refs ? g_hash_table_lookup(refs->commits, text_or(app->target, "HEAD")) : NULL;
    const char *commit = text_or(first_failed_commit(delivery, app), text_or(head, app->revision));
    const char *brief = short_revisions(delivery->arena, commit);
    return text_is(brief, commit) ? "" : arena_printf(delivery->arena, "commit %s: ", brief);
}

// An app keeps its last status until its next comparison, which will fail.
static const char *why_cluster_fails(const Delivery *delivery, const FleetApp *row)
{
    const ClusterInfo *info =
        row->cluster ? snapshot_get(delivery->snapshot, KIND_CLUSTER_INFO, row->cluster->server) : NULL;
    const bool stands = info && text_is(info->status, "Failed") &&
                        !(row->app->reconciled_at > info->follow_up.record.read_at);
    return stands ? error_essence(text_or(info->message, "no message")) : NULL;
}

Verdict judge_broken(const Delivery *delivery, const FleetApp *row)
{
    const App *app = row->app;
    if (app->comparison_error || app->spec_error)
        return troubled(delivery, APP_BROKEN, TROUBLE_COMPARISON, app->error_since,
                        name_commit(delivery, app), error_essence(app->error));
    if (app->hydration_error)
        return troubled(delivery, APP_BROKEN, TROUBLE_COMPARISON, app->error_since,
                        "hydration failed: ", error_essence(app->error));
    const char *failure = why_cluster_fails(delivery, row);
    if (failure)
        return troubled(delivery, APP_BROKEN, TROUBLE_COMPARISON, app->reconciled_at,
                        "failed to get cluster info: ", failure);
    const char *hidden = why_uncompared(delivery, app);
    if (hidden)
        return troubled(delivery, APP_BROKEN, TROUBLE_COMPARISON, app->reconciled_at, "", hidden);
    if (!text_is(app->sync, "Unknown"))
        return NO_VERDICT;
    const char *logged = app_logged(delivery->snapshot, app);
    return troubled(delivery, APP_BROKEN, TROUBLE_COMPARISON,
                    fmax(app->sync_changed_at, app->health_changed_at),
                    logged ? arena_printf(delivery->arena, "the controller logs \"%s\"; ", logged) : "",
                    "the status is Unknown, with no condition");
}
