// The Cache pane.
#include "analysis/manifests/freshness.h"
#include "model/usage.h"
#include "view/pages/pages.h"

static Cell entry_family(const View *, const void *row)
{
    return text_cell(((const CacheEntry *)row)->family->name, ROLE_PLAIN);
}

static Cell entry_revision(const View *view, const void *row)
{
    const char *revision = ((const CacheEntry *)row)->revision;
    return (Cell){.text = revision, .number = NAN, .shown = short_revisions(view->arena, revision)};
}

static Cell entry_time_to_live(const View *view, const void *row)
{
    const double left = ceil(((const CacheEntry *)row)->expires_at - view->now);
    return number_cell(left < 0 ? 0 : left, ROLE_DIM);
}

Cell entry_state(const View *view, const void *row)
{
    static const Span STATES[] = {
        [FRESHNESS_CACHED_ERROR] = {.role = ROLE_BAD, .text = "cached error"},
        [FRESHNESS_NEWER] = {.role = ROLE_WARNING, .text = "newer than synced"},
        [FRESHNESS_CURRENT] = {.role = ROLE_GOOD, .text = "current"},
        [FRESHNESS_AMBIGUOUS] = {.role = ROLE_PLAIN, .text = "one of several"},
        [FRESHNESS_SUPERSEDED] = {.role = ROLE_DIM, .text = "other inputs"},
        [FRESHNESS_OLD] = {.role = ROLE_DIM, .text = "old revision"},
        [FRESHNESS_NO_APP] = {.role = ROLE_DIM, .text = "no such app"},
        [FRESHNESS_UNKNOWN] = {.role = ROLE_DIM, .text = NULL},
        [FRESHNESS_NOT_MANIFESTS] = {.role = ROLE_DIM, .text = NULL},
    };
    const Freshness freshness = entry_freshness(view->snapshot, row);
    if (entry_is_corrupt(view->snapshot, row))
        return text_cell("corrupt", ROLE_BAD);
    return (Cell){.text = STATES[freshness].text,
                  .number = NAN,
                  .role = STATES[freshness].role,
                  .brief = freshness == FRESHNESS_NOT_MANIFESTS ? "" : NULL};
}

static const Column ENTRY_COLUMNS[] = {
    {.key = "family", .title = "family", .get = entry_family, .least = 8},
    {.key = "app", .title = "app", FIELD(CacheEntry, app), .least = 14},
    {.key = "revision", .title = "revision", .get = entry_revision, .least = 8},
    {.key = "state", .title = "state", .get = entry_state, .least = 12, .searched = true},
    {.key = "bytes", .title = "size", .format = AS_BYTES, FIELD(CacheEntry, bytes)},
    {.key = "ttlSeconds", .title = "ttl", .format = AS_SECONDS, .get = entry_time_to_live},
    {.key = "key", .title = "key", FIELD(CacheEntry, record.name), .least = 10, .searched = true},
    {},
};

static int rank_entry(const View *view, const void *row)
{
    const CacheEntry *entry = row;
    if (entry->family != FAMILY_MANIFESTS)
        return 2;
    return entry_is_corrupt(view->snapshot, entry) || entry_holds_error(view->snapshot, entry) ? 0 : 1;
}

static void list_entries(const View *view, GPtrArray *rows)
{
    rows_add(rows, snapshot_list(view->snapshot, KIND_CACHE_ENTRY));
}

static const char *entry_title(const View *, const void *row)
{
    return ((const CacheEntry *)row)->record.name;
}

static const char *entries_caption(const View *view, const GPtrArray *rows)
{
    return arena_printf(view->arena, "%s · scanned %s", text_count(view->arena, (int)rows->len, "key"),
                        format_age(view, view->snapshot->sources[KIND_CACHE_ENTRY].read_at));
}

#define ENTRY_ROWS                                                                                           \
    .columns = ENTRY_COLUMNS, .rank = rank_entry, .id = record_id, .opens = &ENTRY_PAGE,                     \
    .copy = entry_title, .caption = entries_caption, .kind = ROW_ENTRY, .sources = KIND(CACHE_ENTRY)

static const Table ENTRIES_TABLE = {
    .key = "entries", .title = "Entries", .list = list_entries, ENTRY_ROWS, .empty = "The cache is empty."};

static void list_some_entries(const View *view, GPtrArray *rows)
{
    const bool by_family = view->place.table == &FAMILIES_TABLE;
    EACH (CacheEntry, entry, snapshot_list(view->snapshot, KIND_CACHE_ENTRY))
        if (text_is(by_family ? entry->family->name : entry->app, view->place.subject))
            g_ptr_array_add(rows, entry);
}

static const Table SOME_ENTRIES_TABLE = {.title = "Entries", .list = list_some_entries, ENTRY_ROWS};
static const Page SOME_ENTRIES_PAGE = {
    .name = "entries", .title = "Entries", .panels = {{.table = &SOME_ENTRIES_TABLE, .grows = true}}};

static Cell family_note(const View *view, const void *row)
{
    const Usage *usage = row;
    int errors = 0;
    EACH (const CachedError, error, snapshot_list(view->snapshot, KIND_CACHED_ERROR))
        errors += error->message && usage->family == FAMILY_MANIFESTS;
    return errors ? text_cell(text_count(view->arena, errors, "cached error"), ROLE_BAD)
                  : text_cell(usage->family->meaning, ROLE_DIM);
}

static const Column FAMILY_COLUMNS[] = {
    {.key = "family",
     .title = "family",

     FIELD(Usage, name),
     .least = 12,
     .searched = true},
    {.key = "keys", .title = "keys", .format = AS_NUMBER, FIELD(Usage, keys)},
    {.key = "bytes", .title = "size", .format = AS_BYTES, FIELD(Usage, bytes)},
    {.key = "largestBytes", .title = "largest", .format = AS_BYTES, FIELD(Usage, largest), .spare = 2},
    {.title = "note", .get = family_note, .least = 14, .spare = 1, .searched = true},
    {},
};

static const Column APP_USAGE_COLUMNS[] = {
    {.key = "app", .title = "app", FIELD(Usage, name), .least = 14, .searched = true},
    {.key = "keys", .title = "keys", .format = AS_NUMBER, FIELD(Usage, keys)},
    {.key = "bytes", .title = "size", .format = AS_BYTES, FIELD(Usage, bytes)},
    {},
};

static void list_families(const View *view, GPtrArray *rows)
{
    const CacheUsage *usage = snapshot_only(view->snapshot, KIND_CACHE_USAGE);
    rows_add(rows, usage ? usage->families : NULL);
}

static void list_app_usage(const View *view, GPtrArray *rows)
{
    const CacheUsage *usage = snapshot_only(view->snapshot, KIND_CACHE_USAGE);
    rows_add(rows, usage ? usage->apps : NULL);
}

static const char *usage_id(const View *, const void *row)
{
    return ((const Usage *)row)->name;
}

static double hit_rate(const RedisInfo *info)
{
    return info && info->hits + info->misses > 0 ? info->hits / (info->hits + info->misses) : NAN;
}

static const char *families_caption(const View *view, const GPtrArray *rows)
{
    double bytes = 0;
    EACH (const Usage, usage, rows)
        bytes += usage->bytes;
    const double hits = hit_rate(snapshot_only(view->snapshot, KIND_REDIS));
    return !rows->len
               ? NULL
               : arena_printf(view->arena, "%s%s", format_bytes(view->arena, bytes),
                              isnan(hits) ? "" : arena_printf(view->arena, " · %.0f%% hits", 100 * hits));
}

const Table FAMILIES_TABLE = {
    .key = "families",
    .title = "Cache",
    .columns = FAMILY_COLUMNS,
    .list = list_families,
    .id = usage_id,
    .opens = &SOME_ENTRIES_PAGE,
    .caption = families_caption,
    .sources = KIND(CACHE_ENTRY),
    .empty = "The cache is empty.",
};

static const Table APP_USAGE_TABLE = {.key = "apps",
                                      .title = "By app",
                                      .columns = APP_USAGE_COLUMNS,
                                      .list = list_app_usage,
                                      .id = usage_id,
                                      .opens = &SOME_ENTRIES_PAGE};

static void write_redis(const View *view, Doc *doc)
{
    const RedisInfo *info = snapshot_only(view->snapshot, KIND_REDIS);
    Arena *arena = view->arena;
    if (!info || !info->version)
        return;
    doc_add(doc, ROLE_TITLE, "Redis %s", info->version);
    doc_add(doc, ROLE_PLAIN, " · %s of %s · ", format_bytes(arena, info->used_memory),
            info->max_memory > 0 ? format_bytes(arena, info->max_memory) : "no limit");
    doc_add(doc, ROLE_PLAIN, "%s hits · ",
            cell_format(view, &(Column){.format = AS_PERCENT}, number_cell(hit_rate(info), ROLE_PLAIN), 0));
    doc_add(doc, info->evicted > 0 ? ROLE_WARNING : ROLE_PLAIN, "%s evicted",
            format_number(arena, info->evicted));
    doc_line(doc, ROLE_PLAIN, " · up %s%s", format_duration(arena, info->uptime),
             text_is(info->role, "slave") ? " · a replica" : "");
}

static Cell redis_hit_rate(const View *, const void *row)
{
    return number_cell(hit_rate(row), ROLE_PLAIN);
}

static const Column CACHE_FACTS[] = {
    {.key = "usedMemoryBytes", .format = AS_BYTES, FIELD(RedisInfo, used_memory)},
    {.key = "maxMemoryBytes", .format = AS_BYTES, FIELD(RedisInfo, max_memory)},
    {.key = "hitRate", .format = AS_PERCENT, .get = redis_hit_rate},
    {.key = "evictedKeys", .format = AS_NUMBER, FIELD(RedisInfo, evicted)},
    {},
};

static void prepare(View *view)
{
    view->facts = snapshot_only(view->snapshot, KIND_REDIS);
}

const Page CACHE_PAGE = {
    .name = "cache",
    .title = "Cache",
    .panels =
        {
            {.write = write_redis, .optional = true},
            {.table = &FAMILIES_TABLE},
            {.table = &APP_USAGE_TABLE, .beside = true, .screen_only = true},
            {.table = &ENTRIES_TABLE, .grows = true, .focused = true},
        },
    .needs = KIND(CACHE_ENTRY) | KIND(CACHED_ERROR) | KIND(CLUSTER_HASH),
    .main = KIND(CACHE_ENTRY),
    .facts = CACHE_FACTS,
    .prepare = prepare,
};
