// Live against desired, from the controller's cache.
#include "analysis/manifests/manifests.h"
#include "view/pages/pages.h"

constexpr int CONTEXT_LINES = 3;

static bool is_near_change(const GArray *lines, guint index)
{
    for (guint i = index - MIN(index, CONTEXT_LINES); i < lines->len && i <= index + CONTEXT_LINES; i++)
        if (g_array_index(lines, DiffLine, i).sign != DIFF_SAME)
            return true;
    return false;
}

bool doc_diff(Doc *doc, const View *view, const char *title, const Manifest *before, const Manifest *after)
{
    g_autoptr(Arena) scratch = arena_new(0);
    const ManifestDiff change = manifest_diff(scratch, view->snapshot, before, after);
    if (!change.differs)
        return false;
    const GArray *lines = change.diff.lines;
    doc_heading(doc, arena_printf(doc->arena, "=== %s%s", title,
                                  change.is_new       ? " (new)"
                                  : change.is_removed ? " (to be removed)"
                                                      : ""));
    if (change.diff.coarse)
        doc_line(doc, ROLE_WARNING, "  Over 1,000 lines differ, so the whole stretch is shown as replaced.");
    bool skipped = false, any = false;
    for (guint i = 0; i < lines->len; i++) {
        const DiffLine *line = &g_array_index(lines, DiffLine, i);
        if (!is_near_change(lines, i)) {
            skipped = true;
            continue;
        }
        if (skipped && any)
            doc_line(doc, ROLE_DIM, "  ...");
        doc_line(doc,
                 line->sign == DIFF_ADDED     ? ROLE_ADDED
                 : line->sign == DIFF_REMOVED ? ROLE_REMOVED
                                              : ROLE_PLAIN,
                 "%c %s", (char)line->sign, line->text);
        skipped = false;
        any = true;
    }
    if (!any && change.masked)
        doc_line(doc, ROLE_WARNING, "  It differs only in values that are masked.");
    return true;
}

static bool write_age(const View *view, Doc *doc, const AppDetail *app)
{
    const char *doubt = comparison_doubt(view, app);
    const Role role = doubt ? ROLE_WARNING : ROLE_DIM;
    doc->caveat = text_or(
        doubt, arena_printf(view->arena, "as compared at %s", format_time(view->arena, app->reconciled_at)));
    if (view->width && !doc->lines->len)
        doc_line(doc, role, "%s%s", role_mark(role), doc->caveat);
    return doubt;
}

static bool is_in_scope(const View *view, const ResourceVersions *resource)
{
    return !view->place.part || text_is(resource_id(view->arena, &resource->ref), view->place.part);
}

static void write_diff(const View *view, Doc *doc)
{
    const AppDetail *app = need_app_detail(doc, view);
    if (app && app->comparison_failure) {
        doc_line(doc, ROLE_BAD, "The app cannot be compared, so there is no diff: %s",
                 error_essence(app->comparison_failure));
        doc->status = STATUS_UNAVAILABLE;
        return;
    }
    const Detail *cached = app ? need_detail(doc, view, DETAIL_RESOURCES, view->place.subject) : NULL;
    if (!cached)
        return;
    const bool stale = write_age(view, doc, app);
    for (const ResourceVersions *resource; (resource = doc_next_item(doc, cached->resources));)
        if (is_in_scope(view, resource) && doc_diff(doc, view, resource_title(view->arena, &resource->ref),
                                                    &resource->live, &resource->desired))
            doc->status = STATUS_NOTABLE;
    if (doc->unfinished || doc->status)
        return;
    if (view->place.part) {
        doc_line(doc, ROLE_PLAIN, "The cache holds no difference for this resource.");
    } else if (text_is(app->sync, "OutOfSync")) {
        doc_line(
            doc, ROLE_WARNING,
            "The app is OutOfSync, but the cache holds no difference. A refresh (r) brings it up to date.");
        doc->status = STATUS_NOTABLE;
    } else if (view->width) {
        doc_line(doc, stale ? ROLE_PLAIN : ROLE_GOOD, "No differences.");
    }
}

typedef struct {
    const ResourceRef *ref;
    const char *change, *text;
} Difference;

static void list_differences(const View *view, GPtrArray *rows)
{
    const AppDetail *app = view_app_detail(view);
    const Detail *cached = view_detail(view, DETAIL_RESOURCES, view->place.subject);
    if (!app || app->comparison_failure || !cached || cached->error)
        return;
    EACH (const ResourceVersions, resource, cached->resources) {
        Doc *doc = doc_new(view->arena);
        if (!doc_diff(doc, view, resource_title(view->arena, &resource->ref), &resource->live,
                      &resource->desired))
            continue;
        Difference *difference = ARENA_NEW(view->arena, Difference, 1);
        *difference = (Difference){.ref = &resource->ref,
                                   .change = !resource->live.text      ? "added"
                                             : !resource->desired.text ? "removed"
                                                                       : "changed",
                                   .text = doc_text(view->arena, doc)};
        g_ptr_array_add(rows, difference);
    }
}

static const Column DIFFERENCE_COLUMNS[] = {
    {.key = "group", VIA(Difference, ref, ResourceRef, group)},
    {.key = "kind", VIA(Difference, ref, ResourceRef, kind)},
    {.key = "namespace", VIA(Difference, ref, ResourceRef, namespace)},
    {.key = "name", VIA(Difference, ref, ResourceRef, name)},
    {.key = "change", FIELD(Difference, change)},
    {.key = "diff", FIELD(Difference, text)},
    {},
};

static const Table DIFFERENCES_TABLE = {
    .key = "resources", .columns = DIFFERENCE_COLUMNS, .list = list_differences};

static const Column DIFF_FACTS[] = {
    {.key = "sync", FIELD(AppDetail, sync)},
    {.key = "comparedAt", .format = AS_AGE, FIELD(AppDetail, reconciled_at)},
    {},
};

static void prepare_diff(View *view)
{
    view->facts = view_app_detail(view);
}

static void diff_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_APP, view->place.subject);
    want_detail(view, keys, DETAIL_RESOURCES, view->place.subject);
}

const Page DIFF_PAGE = {
    .name = "diff",
    .title = "Diff",
    .panels = {{.write = write_diff, .title = "Diff · - live, + desired", .key = "diff", .grows = true},
               {.table = &DIFFERENCES_TABLE, .command_only = true}},
    .facts = DIFF_FACTS,
    .prepare = prepare_diff,
    .needs = KIND(REDIS) | KINDS_FLEET,
    .main = KIND(REDIS),
    .details = diff_details,
    .about_app = true,
    .still = true,
};
