// The kinds in a recording, and what is stored of a snapshot beside its records.
#include "collect/recording/fields.h"
#include "decode/cache.h"
#include "model/metrics.h"
#include "model/usage.h"
#include "util/text.h"

extern const Shape APP_SHAPE, CLUSTER_SHAPE, PROJECT_SHAPE, POD_SHAPE, WORKLOAD_SHAPE, SERVICE_SHAPE,
    KEY_VALUES_SHAPE, SCRAPE_SHAPE, REDIS_SHAPE, CACHE_ENTRY_SHAPE, CACHED_ERROR_SHAPE, CLUSTER_INFO_SHAPE,
    CLUSTER_HASH_SHAPE, REPLICA_AUDIT_SHAPE, CULPRIT_SHAPE, GIT_REFS_SHAPE, LOG_TAIL_SHAPE, APPSET_SHAPE,
    STRAY_APP_SHAPE, HPA_SHAPE, VPA_SHAPE, VPA_PODS_SHAPE, NODE_SCALER_SHAPE, NODE_POOL_SHAPE,
    POD_EVENT_SHAPE, WORK_LOG_SHAPE, CACHE_USAGE_SHAPE, CORRUPT_ENTRY_SHAPE, TREND_SHAPE, HAPPENING_SHAPE,
    SIGHTING_SHAPE, PAST_EVENT_SHAPE;

// clang-format off
SHAPE(IDENTITY_SHAPE, Snapshot,
    VALUE(1, Snapshot, taken_at),
    CODED(2, Snapshot, context, &TEXT_CODEC, .mask = text_keep, .required = true),
    CODED(3, Snapshot, context_options, &TEXT_CODEC, .mask = text_keep, .required = true),
    VALUE(4, Snapshot, namespace),
    TEXTS(5, Snapshot, installations),
    VALUE(6, Snapshot, only_app),
    VALUE(7, Snapshot, simulated),
    VALUE(8, Snapshot, watching_since),
    UNSTORED(Snapshot, read_only),
    UNSTORED(Snapshot, replayed),
    UNSTORED(Snapshot, serial),
    UNSTORED(Snapshot, records),
    UNSTORED(Snapshot, sources));

SHAPE(SOURCE_SHAPE, Source,
    VALUE(1, Source, read_at),
    UP_TO(2, Source, state, SOURCE_FAILED),
    VALUE(3, Source, error),
    VALUE(4, Source, partial));

SHAPE(BARE_SHAPE, Record,
    RECORD);
// clang-format on

static void *create_entry(const char *key)
{
    return decode_cache_key(key);
}

static void relink(GHashTable *clusters, const ClusterMetrics **cluster)
{
    *cluster = *cluster ? g_hash_table_lookup(clusters, (*cluster)->server) : NULL;
}

static void finish_scrape(void *record)
{
    const Scrape *scrape = record;
    g_autoptr(GHashTable) clusters = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (ClusterMetrics, cluster, scrape->clusters)
        g_hash_table_insert(clusters, (char *)cluster->server, cluster);
    EACH (Claim, claim, scrape->claims)
        relink(clusters, &claim->cluster);
    EACH (Claim, release, scrape->releases)
        relink(clusters, &release->cluster);
    GPtrArray *events = (GPtrArray *)scrape->events;
    guint kept = 0;
    EACH (EventMetrics, event, events) {
        relink(clusters, &event->cluster);
        if (event->cluster)
            events->pdata[kept++] = event;
    }
    g_ptr_array_set_size(events, (gint)kept);
}

static void finish_usage(void *record)
{
    CacheUsage *usage = record;
    usage->by_app = arena_map(usage->record.arena);
    EACH (Usage, app, usage->apps)
        g_hash_table_insert(usage->by_app, (char *)app->name, app);
    EACH (Usage, family, usage->families)
        family->family = family->family ? family->family : FAMILY_OTHER;
}

static int step_or_none(const AppSet *set, int step)
{
    return step >= 1 && (guint)step <= set->steps->len ? step : NONE;
}

static void finish_set(void *record)
{
    AppSet *set = record;
    set->current_step = step_or_none(set, set->current_step);
    EACH (SetProgress, progress, set->progress)
        progress->step = step_or_none(set, progress->step);
}

// An id is never changed, and never given to another kind. Of KIND_CONFIGMAP and KIND_SECRET, the records
// are those of screening.h.
const StoredKind STORED_KINDS[] = {
    {.id = 1, .kind = KIND_APP, .shape = &APP_SHAPE},
    {.id = 2, .kind = KIND_FOREIGN_APP},
    {.id = 3, .kind = KIND_CLUSTER, .shape = &CLUSTER_SHAPE},
    {.id = 4, .kind = KIND_PROJECT, .shape = &PROJECT_SHAPE},
    {.id = 5, .kind = KIND_POD, .shape = &POD_SHAPE},
    {.id = 6, .kind = KIND_STATEFULSET, .shape = &WORKLOAD_SHAPE},
    {.id = 7, .kind = KIND_DEPLOYMENT, .shape = &WORKLOAD_SHAPE},
    {.id = 8, .kind = KIND_SERVICE, .shape = &SERVICE_SHAPE},
    {.id = 9, .kind = KIND_CONFIGMAP, .shape = &KEY_VALUES_SHAPE},
    {.id = 10, .kind = KIND_SECRET, .shape = &KEY_VALUES_SHAPE},
    {.id = 11, .kind = KIND_METRICS, .shape = &SCRAPE_SHAPE, .finish = finish_scrape},
    {.id = 12, .kind = KIND_REPO_METRICS, .shape = &SCRAPE_SHAPE, .finish = finish_scrape},
    {.id = 13, .kind = KIND_REDIS, .shape = &REDIS_SHAPE},
    {.id = 14,
     .kind = KIND_CACHE_ENTRY,
     .shape = &CACHE_ENTRY_SHAPE,
     .raw_key = true,
     .create = create_entry},
    {.id = 15, .kind = KIND_CACHED_ERROR, .shape = &CACHED_ERROR_SHAPE, .raw_key = true},
    {.id = 16, .kind = KIND_CLUSTER_INFO, .shape = &CLUSTER_INFO_SHAPE},
    {.id = 17, .kind = KIND_CLUSTER_HASH, .shape = &CLUSTER_HASH_SHAPE},
    {.id = 18, .kind = KIND_REPLICA_AUDIT, .shape = &REPLICA_AUDIT_SHAPE},
    {.id = 19, .kind = KIND_CULPRIT, .shape = &CULPRIT_SHAPE},
    {.id = 20, .kind = KIND_FINALIZER, .shape = &CULPRIT_SHAPE},
    {.id = 21, .kind = KIND_GIT_REFS, .shape = &GIT_REFS_SHAPE},
    {.id = 22, .kind = KIND_LOG_TAIL, .shape = &LOG_TAIL_SHAPE},
    {.id = 23, .kind = KIND_APPSET, .shape = &APPSET_SHAPE, .finish = finish_set},
    {.id = 24, .kind = KIND_STRAY_APP, .shape = &STRAY_APP_SHAPE},
    {.id = 25, .kind = KIND_HPA, .shape = &HPA_SHAPE},
    {.id = 26, .kind = KIND_VPA, .shape = &VPA_SHAPE},
    {.id = 27, .kind = KIND_VPA_PODS, .shape = &VPA_PODS_SHAPE},
    {.id = 28, .kind = KIND_NODE_SCALER, .shape = &NODE_SCALER_SHAPE},
    {.id = 29, .kind = KIND_NODE_POOL, .shape = &NODE_POOL_SHAPE},
    {.id = 30, .kind = KIND_PENDING_POD, .shape = &POD_SHAPE},
    {.id = 31, .kind = KIND_SCALE_UP_EVENT, .shape = &POD_EVENT_SHAPE},
    {.id = 32, .kind = KIND_WORK_LOG, .shape = &WORK_LOG_SHAPE},
    {.id = 33, .kind = KIND_CACHE_USAGE, .shape = &CACHE_USAGE_SHAPE, .finish = finish_usage},
    {.id = 34, .kind = KIND_CORRUPT_ENTRY, .shape = &CORRUPT_ENTRY_SHAPE, .raw_key = true},
    {.id = 35, .kind = KIND_FAILED_SCRAPE, .shape = &BARE_SHAPE},
    {.id = 36, .kind = KIND_TREND, .shape = &TREND_SHAPE},
    {.id = 37, .kind = KIND_DETAIL},
    {.id = 38, .kind = KIND_BATCH},
    {.id = 39, .kind = KIND_HAPPENING, .shape = &HAPPENING_SHAPE},
    {.id = 40, .kind = KIND_SIGHTING, .shape = &SIGHTING_SHAPE},
    {.id = 41, .kind = KIND_PAST_EVENT, .shape = &PAST_EVENT_SHAPE},
};

const size_t STORED_KIND_COUNT = G_N_ELEMENTS(STORED_KINDS);
static_assert(G_N_ELEMENTS(STORED_KINDS) == KIND_COUNT, "each kind needs a row, if only one without a shape");
