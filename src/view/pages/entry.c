// One cache entry: to read, to compare with another revision, and to pipe to kubectl.
#include "analysis/manifests/freshness.h"
#include "analysis/manifests/manifests.h"
#include "decode/cache.h"
#include "view/pages/pages.h"

static CacheEntry *parse_key(const View *view, const char *key)
{
    return arena_own(view->arena, decode_cache_key(key), record_free);
}

static void write_cached_error(const View *view, Doc *doc, const CacheValue *value)
{
    const char *cause = error_essence(value->error);
    const double wait = value->first_failure_at + PAUSE_SECONDS - view->now;
    doc_field(doc, "error", ROLE_BAD, cause);
    doc_field(doc, "in full", ROLE_PLAIN, cause == value->error ? NULL : value->whole_error);
    doc_field(doc, "retry", ROLE_PLAIN,
              value->failures >= FAILURES_BEFORE_PAUSE && wait > 0
                  ? arena_printf(view->arena,
                                 "at %s, in %s, after %d failures in a row; or at a hard refresh (R)",
                                 format_time(view->arena, view->now + wait),
                                 format_duration(view->arena, wait), value->failures)
                  : "at the next refresh");
}

static void write_heading(const View *view, Doc *doc, const CacheValue *value)
{
    const CacheEntry *entry = parse_key(view, view->place.subject);
    const CacheEntry *listed = snapshot_get(view->snapshot, KIND_CACHE_ENTRY, view->place.subject);
    const Cell state = entry_state(view, listed ? listed : entry);
    doc_field(doc, "key", ROLE_PLAIN, entry->record.name);
    doc_field(doc, "state", state.role, state.text);
    doc_field(doc, "corrupt", ROLE_BAD,
              value->corrupt
                  ? "the value does not match its cacheEntryHash; Argo CD will drop it and render again"
                  : NULL);
    if (value->error)
        write_cached_error(view, doc, value);
    doc_end(doc, 0);
}

void write_entry(const View *view, Doc *doc)
{
    const Detail *detail = need_detail(doc, view, DETAIL_ENTRY, view->place.subject);
    if (!detail)
        return;
    const CacheValue *value = detail->value;
    if (!doc->unfinished)
        write_heading(view, doc, value);
    for (const Manifest *manifest; (manifest = doc_next_item(doc, value->manifests));) {
        g_autoptr(Arena) scratch = arena_new(0);
        const ShownManifest shown = manifest_show(scratch, view->snapshot, manifest);
        if (value->is_rendering)
            doc_line(doc, ROLE_TITLE, "--- # %s%s%s", text_or(shown.title, "not a JSON object"),
                     shown.hook ? ", a hook" : "", shown.masked ? ", masked" : "");
        else if (doc->items_written > 1)
            doc_line(doc, ROLE_TITLE, "---");
        doc_code(doc, shown.yaml);
    }
}

static void entry_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_ENTRY, view->place.subject);
}

const Page ENTRY_PAGE = {
    .name = "entry",
    .title = "Entry",
    .panels = {{.write = write_entry, .title = "Entry", .grows = true}},
    .details = entry_details,
    .still = true,
};

// What follows the revision names the source, of which an app may have several.
static const char *source_of(const CacheEntry *entry)
{
    const char *revision = entry->revision ? strstr(entry->record.name, entry->revision) : NULL;
    return revision ? revision + strlen(entry->revision) : "";
}

static int likeness(const View *view, const CacheEntry *entry, const CacheEntry *other)
{
    const Freshness freshness = entry_freshness(view->snapshot, other);
    return 2 * text_is(source_of(entry), source_of(other)) +
           (freshness == FRESHNESS_CURRENT || freshness == FRESHNESS_NEWER);
}

const char *compare_subject(const View *view, const char *key, const char *other_key)
{
    const CacheEntry *entry = snapshot_get(view->snapshot, KIND_CACHE_ENTRY, key),
                     *other = snapshot_get(view->snapshot, KIND_CACHE_ENTRY, other_key);
    EACH (const CacheEntry, candidate, snapshot_list(view->snapshot, KIND_CACHE_ENTRY)) {
        if (other_key || !entry || candidate->family != FAMILY_MANIFESTS ||
            !text_is(candidate->app, entry->app) || text_is(candidate->revision, entry->revision))
            continue;
        const int gain = other ? likeness(view, entry, candidate) - likeness(view, entry, other) : 1;
        other = gain > 0 || (gain == 0 && candidate->expires_at > other->expires_at) ? candidate : other;
    }
    if (!entry || !other || entry->family != FAMILY_MANIFESTS || other->family != FAMILY_MANIFESTS)
        return NULL;
    // The one that was written first expires first.
    const bool older = entry->expires_at <= other->expires_at;
    return arena_printf(view->arena, "%s\n%s", (older ? entry : other)->record.key,
                        (older ? other : entry)->record.key);
}

static const char *compared_key(const View *view, int which)
{
    const char *subject = view->place.subject, *newline = subject + strcspn(subject, "\n");
    return which ? newline + (*newline != '\0')
                 : arena_strndup(view->arena, subject, (size_t)(newline - subject));
}

static GHashTable *index_manifests(Arena *arena, const CacheValue *value, GPtrArray *titles,
                                   GHashTable *known)
{
    GHashTable *by_title = arena_map(arena);
    if (!value)
        return by_title;
    EACH (Manifest, manifest, value->manifests) {
        char *title = (char *)manifest_title(arena, manifest);
        // Hooks may share a generateName, and API groups a kind.
        while (g_hash_table_contains(by_title, title))
            title = arena_printf(arena, "%s (%u)", title, g_hash_table_size(by_title));
        g_hash_table_insert(by_title, title, manifest);
        if (!known || !g_hash_table_contains(known, title))
            g_ptr_array_add(titles, title);
    }
    return by_title;
}

bool doc_diff_entries(Doc *doc, const View *view, const CacheValue *before, const CacheValue *after)
{
    g_autoptr(Arena) scratch = arena_new(0);
    GPtrArray *titles = arena_list(scratch);
    GHashTable *old = index_manifests(scratch, before, titles, NULL),
               *new = index_manifests(scratch, after, titles, old);
    bool differ = false;
    EACH (const char, title, titles)
        differ |=
            doc_diff(doc, view, title, g_hash_table_lookup(old, title), g_hash_table_lookup(new, title));
    return differ;
}

static void write_comparison(const View *view, Doc *doc)
{
    const Detail *before = need_detail(doc, view, DETAIL_ENTRY, compared_key(view, 0));
    const Detail *after = before ? need_detail(doc, view, DETAIL_ENTRY, compared_key(view, 1)) : NULL;
    if (!after)
        return;
    for (int which = 0; which <= 1; which++) {
        const CacheEntry *entry = parse_key(view, compared_key(view, which));
        const Detail *detail = which ? after : before;
        const char *flaw = detail->value->corrupt         ? ", which is corrupt"
                           : detail->value->has_manifests ? ""
                                                          : ", which holds no manifests";
        doc->status = *flaw ? STATUS_UNAVAILABLE : doc->status;
        doc_line(doc, which ? ROLE_ADDED : ROLE_REMOVED, "%s %s at %s%s", which ? "+++" : "---",
                 text_or(entry->app, entry->record.name), text_or(entry->revision, "-"), flaw);
    }
    if (doc->status)
        return;
    doc->status = doc_diff_entries(doc, view, before->value, after->value) ? STATUS_NOTABLE : STATUS_FINE;
    if (!doc->status)
        doc_line(doc, ROLE_GOOD, "Both render the same manifests.");
}

static void compared_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_ENTRY, compared_key(view, 0));
    want_detail(view, keys, DETAIL_ENTRY, compared_key(view, 1));
}

const Page COMPARE_PAGE = {
    .name = "compare",
    .title = "Two revisions",
    .panels = {{.write = write_comparison, .title = "Two revisions", .key = "diff", .grows = true}},
    .needs = KIND(REDIS),
    .main = KIND(REDIS),
    .details = compared_details,
    .still = true,
};
