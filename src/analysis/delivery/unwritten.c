// What only the controllers' logs tell: that an app's status has stayed behind its last comparison.
#include "analysis/delivery/judge.h"

#define ANY_REPOSITORY ""

void index_misses(Delivery *delivery)
{
    delivery->misses = arena_map(delivery->arena);
    delivery->source_errors = arena_map(delivery->arena);
    EACH (const LogTail, tail, snapshot_list(delivery->snapshot, KIND_LOG_TAIL)) {
        EACH (MissedStatus, miss, tail->misses) {
            const MissedStatus *known = g_hash_table_lookup(delivery->misses, miss->app);
            if (!known || miss->at >= known->at)
                g_hash_table_insert(delivery->misses, (char *)miss->app, miss);
        }
    }
    if (!g_hash_table_size(delivery->misses))
        return;
    EACH (const App, app, snapshot_list(delivery->snapshot, KIND_APP)) {
        if (!app_lacks_its_source(app))
            continue;
        // The outermost code is that of the call to the repo-server.
        const char *code = text_or(strstr(app->error, "code = "), "");
        const char *scope = g_str_has_prefix(code, "code = Unavailable") ? ANY_REPOSITORY : app->repo;
        if (scope)
            g_hash_table_insert(delivery->source_errors, (char *)scope, (char *)app->error);
    }
}

static const MissedStatus *standing_miss(const Delivery *delivery, const App *app)
{
    const MissedStatus *miss =
        g_hash_table_size(delivery->misses) ? g_hash_table_lookup(delivery->misses, app->record.key) : NULL;
    return miss && miss_stands(miss, app) ? miss : NULL;
}

static bool is_overdue(const Delivery *delivery, const App *app)
{
    return app_is_overdue(app, delivery->fleet->settings.resync, delivery->now);
}

// Of a sync that is mute, the step for syncs says more.
const char *why_unwritten(const Delivery *delivery, const App *app)
{
    const MissedStatus *miss = standing_miss(delivery, app);
    if (!miss || app_is_mute(app, delivery->now))
        return NULL;
    // One timeout says nothing of the next write.
    const bool definite = text_has(miss->error, "is forbidden") ||
                          text_has(miss->error, "denied the request") || text_has(miss->error, "is invalid");
    return definite || is_overdue(delivery, app) ? miss->error : NULL;
}

// The controller hides a repository's errors for minutes, as one alone may pass. Another app may show it.
const char *why_uncompared(const Delivery *delivery, const App *app)
{
    const MissedStatus *miss = standing_miss(delivery, app);
    if (!miss || miss->error)
        return NULL;
    const char *error = text_or(app->repo ? g_hash_table_lookup(delivery->source_errors, app->repo) : NULL,
                                g_hash_table_lookup(delivery->source_errors, ANY_REPOSITORY));
    return error                       ? error_essence(error)
           : is_overdue(delivery, app) ? "its manifests cannot be loaded, and Argo CD does not say why yet"
                                       : NULL;
}
