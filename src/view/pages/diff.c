// Live against desired, from the controller's cache.
#include "analysis/manifests/diff.h"
#include "analysis/manifests/manifests.h"
#include "analysis/manifests/masking.h"
#include "decode/cache.h"
#include "decode/objects.h"
#include "view/pages/pages.h"

enum { CONTEXT_LINES = 3 };

static bool is_near_change(const GArray *lines, guint index)
{
    for (guint i = index - MIN(index, CONTEXT_LINES); i < lines->len && i <= index + CONTEXT_LINES; i++)
        if (g_array_index(lines, DiffLine, i).sign != DIFF_SAME)
            return true;
    return false;
}

// What the API server and kubectl keep for themselves.
static void drop_bookkeeping(cJSON *object)
{
    cJSON *metadata = json_member(object, "metadata"), *annotations = json_member(metadata, "annotations");
    cJSON_DetachItemViaPointer(metadata, json_member(metadata, "managedFields"));
    cJSON_DetachItemViaPointer(annotations, json_member(annotations, LAST_APPLIED));
    if (annotations && !annotations->child)
        cJSON_DetachItemViaPointer(metadata, annotations);
}

bool doc_diff(Doc *doc, const View *view, const char *title, cJSON *before, cJSON *after)
{
    g_autoptr(Arena) scratch = arena_new(0);
    drop_bookkeeping(before);
    drop_bookkeeping(after);
    if (text_is(json_print(scratch, before), json_print(scratch, after)))
        return false;
    Masking masking = masking_new(scratch, view->model);
    masking_apply_to_versions(&masking, before, after);
    const Diff diff = diff_lines(scratch, manifest_yaml(scratch, before), manifest_yaml(scratch, after));
    const GArray *lines = diff.lines;
    doc_heading(doc, arena_printf(doc->arena, "=== %s%s", title,
                                  !before  ? " (new)"
                                  : !after ? " (to be removed)"
                                           : ""));
    if (diff.coarse)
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
    if (!any && masking.redaction.held_anything)
        doc_line(doc, ROLE_WARNING, "  It differs only in values that are masked.");
    return true;
}

// Argo CD compares the live object, less what is to be ignored, with what applying the manifest would leave.
static void write_resource_diff(Doc *doc, const View *view, const cJSON *resource)
{
    if (json_is_true(resource, "hook") ||
        text_is(json_text(resource, "normalizedLiveState"), json_text(resource, "predictedLiveState")))
        return;
    g_autoptr(Arena) scratch = arena_new(0);
    cJSON *live = decode_embedded(scratch, resource, "normalizedLiveState"),
          *desired = decode_embedded(scratch, resource, "predictedLiveState");
    if (doc_diff(doc, view, decode_resource_title(scratch, resource), live, desired))
        doc->status = STATUS_NOTABLE;
}

// For a resource that is no longer in Git, the controller stores no comparison.
static void write_extra_resource(Doc *doc, const View *view, const cJSON *resource)
{
    if (json_is_true(resource, "hook"))
        return;
    g_autoptr(Arena) scratch = arena_new(0);
    if (doc_diff(doc, view, decode_resource_title(scratch, resource),
                 decode_embedded(scratch, resource, "liveState"), NULL))
        doc->status = STATUS_NOTABLE;
}

static bool write_doubts(const View *view, Doc *doc, const cJSON *app)
{
    const char *failure = decode_comparison_failure(view->arena, app);
    if (failure) {
        doc_line(doc, ROLE_BAD, "The app cannot be compared, so there is no diff: %s",
                 error_essence(failure));
        doc->status = STATUS_UNAVAILABLE;
    }
    return failure;
}

static bool write_age(const View *view, Doc *doc, const cJSON *app)
{
    const char *stale = comparison_doubt(view, app);
    doc->caveat =
        text_or(stale, arena_printf(view->arena, "as compared at %s",
                                    format_time(view->arena, json_time(app, "status.reconciledAt"))));
    if (view->width && !doc->lines->len)
        doc_line(doc, stale ? ROLE_WARNING : ROLE_DIM, "%s%s", role_mark(stale ? ROLE_WARNING : ROLE_DIM),
                 doc->caveat);
    return stale;
}

static void write_diff(const View *view, Doc *doc)
{
    const Detail *app = need_app_detail(doc, view);
    const Detail *resources = app && !write_doubts(view, doc, app->json)
                                  ? need_detail(doc, view, DETAIL_RESOURCES, view->place.subject)
                                  : NULL;
    if (!resources)
        return;
    const bool stale = write_age(view, doc, app->json);
    const cJSON *resource = doc->resume ? doc->resume : json_first(resources->json, "");
    for (; resource && !deadline_passed(doc->deadline); resource = resource->next) {
        if (text_is(text_or(json_text(resource, "targetState"), "null"), "null"))
            write_extra_resource(doc, view, resource);
        else
            write_resource_diff(doc, view, resource);
    }
    doc->resume = resource;
    if (resource || doc->status)
        return;
    if (text_is(json_text(app->json, "status.sync.status"), "OutOfSync")) {
        doc_line(
            doc, ROLE_WARNING,
            "The app is OutOfSync, but the cache holds no difference. A refresh (r) brings it up to date.");
        doc->status = STATUS_NOTABLE;
    } else if (view->width) {
        doc_line(doc, stale ? ROLE_PLAIN : ROLE_GOOD, "No differences.");
    }
}

static void diff_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_APP, view->place.subject);
    want_detail(view, keys, DETAIL_RESOURCES, view->place.subject);
}

const Page DIFF_PAGE = {
    "diff",
    "Diff",
    {{.write = write_diff, .title = "Diff · - live, + desired", .key = "diff", .grows = true}},
    .needs = KIND(REDIS) | KINDS_FLEET,
    .main = KIND(REDIS),
    .details = diff_details,
    .about_app = true,
    .still = true,
};
