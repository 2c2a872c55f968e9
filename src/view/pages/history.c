// An app's deployments, and what each of them changed.
#include "analysis/manifests/freshness.h"
#include "decode/cache.h"
#include "view/pages/pages.h"

static Cell past_revision(const View *view, const void *row)
{
    return revision_cell(view, ((const PastSync *)row)->revision, ROLE_PLAIN);
}

static const Column HISTORY_COLUMNS[] = {
    {.key = "id", .title = "id", .format = AS_NUMBER, FIELD(PastSync, id)},
    {.key = "revision", .title = "revision", .get = past_revision, .least = 8, .searched = true},
    {.key = "deployedAt", .title = "deployed", .format = AS_AGE, FIELD(PastSync, deployed_at)},
    {.key = "initiatedBy", .title = "by", FIELD(PastSync, initiator), .least = 6, .searched = true},
    {},
};

static void list_history(const View *view, GPtrArray *rows)
{
    const AppDetail *app = view_app_detail(view);
    for (guint i = app ? app->history->len : 0; i-- > 0;)
        g_ptr_array_add(rows, app->history->pdata[i]);
}

static const char *deployment_id(const View *view, const void *row)
{
    return arena_printf(view->arena, "%d", whole(((const PastSync *)row)->id));
}

static const char *copy_revision(const View *, const void *row)
{
    return ((const PastSync *)row)->revision;
}

static Place open_deployment(const View *view, const void *row)
{
    return (Place){.page = &CHANGE_PAGE, .subject = view->place.subject, .part = deployment_id(view, row)};
}

const Table HISTORY_TABLE = {.key = "history",
                             .title = "History",
                             .columns = HISTORY_COLUMNS,
                             .list = list_history,
                             .id = deployment_id,
                             .copy = copy_revision,
                             .open = open_deployment,
                             .kind = ROW_DEPLOYMENT};

// The manifests of one source, before and after.
typedef struct {
    const PastSource *from, *to; // either may be NULL
    const CacheEntry *before, *after;
    const char *lack; // why they cannot be compared; else NULL
} SourceChange;

typedef struct {
    const PastSync *earlier, *deployment;
    GPtrArray *sources;
} Change;

static GPtrArray *renderings(const View *view, const char *app, const PastSource *source)
{
    GPtrArray *entries = arena_list(view->arena);
    if (source)
        EACH (CacheEntry, entry, snapshot_list(view->snapshot, KIND_CACHE_ENTRY))
            if (entry->family == FAMILY_MANIFESTS && text_is(entry->app, app) &&
                text_is(entry->revision, source->revision))
                g_ptr_array_add(entries, entry);
    return entries;
}

// A key has the sum of the source's hash and the cluster's, so two belong together if that rest is the same.
static bool belong_together(const SourceChange *change, const CacheEntry *before, const CacheEntry *after)
{
    for (int form = 0; change->from && change->to && form < SOURCE_HASH_FORMS; form++)
        if (cache_entry_hash(before) - change->from->hashes[form] ==
            cache_entry_hash(after) - change->to->hashes[form])
            return true;
    return false;
}

static bool is_same_source(const SourceChange *change)
{
    return change->from && change->to && text_is(change->from->revision, change->to->revision) &&
           memcmp(change->from->hashes, change->to->hashes, sizeof change->from->hashes) == 0;
}

static void find_entries(const View *view, const char *app, SourceChange *change)
{
    const GPtrArray *befores = renderings(view, app, change->from),
                    *afters = renderings(view, app, change->to);
    EACH (const CacheEntry, before, befores) {
        EACH (const CacheEntry, after, afters) {
            if (belong_together(change, before, after) &&
                !(change->after && after->expires_at < change->after->expires_at)) {
                change->before = before;
                change->after = after;
            }
        }
    }
    const PastSource *either = change->to ? change->to : change->from;
    if (change->after || !either)
        return;
    const PastSource *missing = change->from && !befores->len ? change->from
                                : change->to && !afters->len  ? change->to
                                                              : NULL;
    const bool alone = !change->from || !change->to;
    if (missing)
        change->lack = arena_printf(view->arena, "the cache no longer has %s at %s", missing->name,
                                    short_revisions(view->arena, missing->revision));
    else if (!alone || befores->len + afters->len > 1)
        change->lack = arena_printf(
            view->arena, "the cache has %s only with other values, or for other APIs of the cluster",
            either->name);
    else
        *(change->from ? &change->before : &change->after) = (change->from ? befores : afters)->pdata[0];
}

static const PastSource *source_at(const PastSync *deployment, guint index)
{
    return index < deployment->sources->len ? deployment->sources->pdata[index] : NULL;
}

static Change find_change(const View *view)
{
    const AppDetail *app = view_app_detail(view);
    const int id = text_to_int(view->place.part);
    Change change = {.sources = arena_list(view->arena)};
    for (guint i = 0; app && i < app->history->len && !change.deployment; i++) {
        const PastSync *entry = app->history->pdata[i];
        *(whole(entry->id) == id ? &change.deployment : &change.earlier) = entry;
    }
    if (!change.deployment || !change.earlier)
        return change;
    const Record names = app_names(view->arena, view->place.subject);
    for (guint i = 0; i < MAX(change.earlier->sources->len, change.deployment->sources->len); i++) {
        SourceChange *source = ARENA_NEW(view->arena, SourceChange, 1);
        *source = (SourceChange){.from = source_at(change.earlier, i), .to = source_at(change.deployment, i)};
        if (is_same_source(source))
            continue;
        find_entries(view, app_cache_name(view->arena, &names, view->snapshot->namespace), source);
        g_ptr_array_add(change.sources, source);
    }
    return change;
}

static const CacheValue *need_manifests(Doc *doc, const View *view, const CacheEntry *entry)
{
    const Detail *detail = entry ? need_detail(doc, view, DETAIL_ENTRY, entry->record.key) : NULL;
    if (detail && (detail->value->corrupt || !detail->value->has_manifests)) {
        doc_line(doc, ROLE_WARNING, "The cache has no sound manifests for %s.", entry->revision);
        doc->status = STATUS_UNAVAILABLE;
    }
    return detail ? detail->value : NULL;
}

static void write_source_change(const View *view, Doc *doc, const SourceChange *source)
{
    if (source->lack) {
        doc_line(doc, ROLE_WARNING, "This cannot be shown: %s.", source->lack);
        doc->status = STATUS_UNAVAILABLE;
        return;
    }
    const CacheValue *before = need_manifests(doc, view, source->before),
                     *after = need_manifests(doc, view, source->after);
    if (doc->status != STATUS_UNAVAILABLE && doc_diff_entries(doc, view, before, after))
        doc->status = STATUS_NOTABLE;
}

static void write_change(const View *view, Doc *doc)
{
    if (!need_app_detail(doc, view))
        return;
    const Change change = find_change(view);
    const Source *cache = &view->snapshot->sources[KIND_CACHE_ENTRY];
    const char *lack = !change.deployment ? "Its history has no such deployment."
                       : !change.earlier  ? "Its history has no earlier deployment to compare this with."
                       : snapshot_has(view->snapshot, KIND_CACHE_ENTRY)
                           ? NULL
                           : text_or(cache->error, "Reading the cache…");
    if (lack) {
        doc_line(doc, ROLE_WARNING, "%s", lack);
        doc->status = STATUS_UNAVAILABLE;
        return;
    }
    for (int later = 0; later <= 1; later++) {
        const PastSync *entry = later ? change.deployment : change.earlier;
        doc_line(doc, later ? ROLE_ADDED : ROLE_REMOVED, "%s %s, deployment %d: %s by %s at %s",
                 later ? "+++" : "---", key_title(view, view->place.subject), whole(entry->id),
                 text_or(short_revisions(view->arena, entry->revision), "-"), entry->initiator,
                 format_time(view->arena, entry->deployed_at));
    }
    EACH (const SourceChange, source, change.sources)
        write_source_change(view, doc, source);
    if (!doc->status)
        doc_line(doc, ROLE_PLAIN, "Both have the same manifests.");
}

static void change_details(const View *view, GPtrArray *keys)
{
    const Change change = find_change(view);
    want_detail(view, keys, DETAIL_APP, view->place.subject);
    EACH (const SourceChange, source, change.sources) {
        if (source->before)
            want_detail(view, keys, DETAIL_ENTRY, source->before->record.key);
        if (source->after)
            want_detail(view, keys, DETAIL_ENTRY, source->after->record.key);
    }
}

const Page CHANGE_PAGE = {
    .name = "change",
    .title = "Deployment",
    .panels = {{.write = write_change, .title = "What the deployment changed", .key = "diff", .grows = true}},
    .needs = KINDS_SETTINGS | KIND(REDIS) | KIND(CACHE_ENTRY),
    .main = KIND(CACHE_ENTRY),
    .details = change_details,
    .about_app = true,
    .still = true,
};
