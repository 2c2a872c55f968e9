#include "analysis/freshness.h"

#include "util/text.h"

const App *entry_app(const Model *model, const CacheEntry *entry)
{
    if (!entry->app || !strchr(entry->app, '_'))
        return model_get_named(model, KIND_APP, entry->app);
    g_autoptr(Arena) scratch = arena_new(128);
    return model_get(model, KIND_APP, app_key_of_cache_name(scratch, entry->app, model->namespace));
}

bool revisions_include(const char *revisions, const char *revision)
{
    for (const char *start = revision ? revisions : NULL, *end; start && *start;
         start = end + (*end == ',')) {
        end = strchrnul(start, ',');
        if ((size_t)(end - start) == strlen(revision) && memcmp(start, revision, strlen(revision)) == 0)
            return true;
    }
    return false;
}

Freshness entry_freshness(const Model *model, const CacheEntry *entry)
{
    if (entry->family != FAMILY_MANIFESTS)
        return FRESHNESS_NOT_MANIFESTS;
    const App *app = entry_app(model, entry);
    if (!app)
        return model_knows(model, KIND_APP) && model_knows(model, KIND_FOREIGN_APP) ? FRESHNESS_NO_APP
                                                                                    : FRESHNESS_UNKNOWN;
    if (entry->holds_error)
        return FRESHNESS_CACHED_ERROR;
    if (revisions_include(app->synced_revision, entry->revision))
        return FRESHNESS_CURRENT;
    if (revisions_include(app->revision, entry->revision))
        return FRESHNESS_NEWER;
    // An app that cannot be compared may not know which revision Git has.
    return app->comparison_error || !app->revision ? FRESHNESS_UNKNOWN : FRESHNESS_OLD;
}
