// Matches a manifest entry to its app, its revision and its inputs.
#include "analysis/manifests/freshness.h"

#include "decode/cache.h"
#include "util/text.h"

// More entries than this for one revision are not compared with each other.
constexpr int MOST_RIVALS = 64;

const App *entry_app(const Snapshot *snapshot, const CacheEntry *entry)
{
    if (!entry->app || !strchr(entry->app, '_'))
        return snapshot_get_named(snapshot, KIND_APP, entry->app);
    g_autoptr(Arena) scratch = arena_new(128);
    return snapshot_get(snapshot, KIND_APP, app_key_of_cache_name(scratch, entry->app, snapshot->namespace));
}

bool entry_holds_error(const Snapshot *snapshot, const CacheEntry *entry)
{
    const CachedError *error = snapshot_get(snapshot, KIND_CACHED_ERROR, entry->record.key);
    return error && error->message;
}

bool entry_is_corrupt(const Snapshot *snapshot, const CacheEntry *entry)
{
    const CorruptEntry *corrupt = snapshot_get(snapshot, KIND_CORRUPT_ENTRY, entry->record.key);
    return corrupt && !(entry->expires_at > corrupt->expires_at + EXPIRY_WOBBLE);
}

// How many of the comma-separated list are that revision.
static int count_revision(const char *revisions, const char *revision)
{
    int count = 0;
    for (const char *start = revision ? revisions : NULL; start && *start;) {
        const size_t size = strcspn(start, ",");
        count += size == strlen(revision) && memcmp(start, revision, size) == 0;
        start += size + (start[size] == ',');
    }
    return count;
}

bool revisions_include(const char *revisions, const char *revision)
{
    return count_revision(revisions, revision);
}

// Would the repo-server look under this key for the app as it is now?
static bool is_rendering_of(const Snapshot *snapshot, const CacheEntry *entry, const App *app)
{
    g_autoptr(Arena) scratch = arena_new(128);
    if (!text_is(text_or(cache_entry_namespace(scratch, entry), ""), text_or(app->target_namespace, "")))
        return false;
    const uint32_t rest = cache_entry_hash(entry) - app->source_hash;
    const ClusterHash *own = snapshot_get(snapshot, KIND_CLUSTER_HASH, app->server);
    if (own)
        return own->hash == rest;
    EACH (const ClusterHash, cluster, snapshot_list(snapshot, KIND_CLUSTER_HASH))
        if (cluster->hash == rest)
            return true;
    return false;
}

// Values, parameters and the cluster's APIs all give one revision further entries.
static Freshness among_rivals(const Snapshot *snapshot, const CacheEntry *entry, const App *app,
                              const char *revisions, Freshness in_use)
{
    const GPtrArray *entries = snapshot_list(snapshot, KIND_CACHE_ENTRY);
    const guint place = records_place(entries, 0, entry->record.key);
    guint first = place, end = place;
    while (first && place - first < MOST_RIVALS && cache_entries_are_rivals(entries->pdata[first - 1], entry))
        first--;
    while (end < entries->len && end - place < MOST_RIVALS &&
           cache_entries_are_rivals(entries->pdata[end], entry))
        end++;
    if ((int)(end - first) <= count_revision(revisions, entry->revision))
        return in_use;
    int matches = 0;
    for (guint i = first; i < end && !strchr(revisions, ','); i++)
        matches += is_rendering_of(snapshot, entries->pdata[i], app);
    return matches != 1                            ? FRESHNESS_AMBIGUOUS
           : is_rendering_of(snapshot, entry, app) ? in_use
                                                   : FRESHNESS_SUPERSEDED;
}

Freshness entry_freshness(const Snapshot *snapshot, const CacheEntry *entry)
{
    if (entry->family != FAMILY_MANIFESTS)
        return FRESHNESS_NOT_MANIFESTS;
    const App *app = entry_app(snapshot, entry);
    if (!app)
        return snapshot_knows(snapshot, KIND_APP) && snapshot_knows(snapshot, KIND_FOREIGN_APP)
                   ? FRESHNESS_NO_APP
                   : FRESHNESS_UNKNOWN;
    if (entry_holds_error(snapshot, entry))
        return FRESHNESS_CACHED_ERROR;
    if (revisions_include(app->synced_revision, entry->revision))
        return among_rivals(snapshot, entry, app, app->synced_revision, FRESHNESS_CURRENT);
    if (revisions_include(app->revision, entry->revision))
        return among_rivals(snapshot, entry, app, app->revision, FRESHNESS_NEWER);
    // An app that cannot be compared may not know which revision Git has.
    return app->comparison_error || !app->revision ? FRESHNESS_UNKNOWN : FRESHNESS_OLD;
}
