// An app's resource tree, from the controller's cache.
#include "decode/objects.h"
#include "view/pages/pages.h"

enum { DEEPEST_LEVEL = 32 };

typedef struct {
    const View *view;
    Doc *doc;
    GHashTable *children; // lists of nodes, by their parent's id
    GHashTable *statuses; // the sync status of the app's own resources, by id
    GHashTable *drawn;
} Drawing;

static const char *id_of(const Drawing *drawing, const cJSON *node)
{
    return arena_printf(drawing->view->arena, "%s/%s", text_or(json_text(node, "group"), ""),
                        decode_resource_title(drawing->view->arena, node));
}

static void draw_node(const Drawing *drawing, const cJSON *node, const char *stem, const char *branch,
                      int level)
{
    Arena *arena = drawing->view->arena;
    const char *id = id_of(drawing, node), *health = json_keep(arena, node, "health.status");
    const char *status = g_hash_table_lookup(drawing->statuses, id);
    if (level > DEEPEST_LEVEL || !g_hash_table_add(drawing->drawn, (char *)id))
        return;
    doc_add(drawing->doc, ROLE_DIM, "%s%s", stem, branch);
    doc_put(drawing->doc, ROLE_PLAIN, decode_resource_title(arena, node));
    if (status && !text_is(status, "Synced"))
        doc_add(drawing->doc, sync_role(status), "  %s", status);
    if (health)
        doc_add(drawing->doc, health_role(health), "  %s%s", role_mark(health_role(health)), health);
    if (json_text(node, "health.message"))
        doc_add(drawing->doc, ROLE_DIM, "  %s", json_keep(arena, node, "health.message"));
    doc_end(drawing->doc, text_width(stem) + 4);

    const GPtrArray *children = g_hash_table_lookup(drawing->children, id);
    const char *deeper = arena_printf(arena, "%s%s", stem,
                                      !*branch                        ? ""
                                      : g_str_has_prefix(branch, "└") ? "   "
                                                                      : "│  ");
    for (guint i = 0; children && i < children->len; i++)
        draw_node(drawing, children->pdata[i], deeper, i + 1 == children->len ? "└─ " : "├─ ", level + 1);
}

static void index_children(const Drawing *drawing, const cJSON *tree)
{
    JSON_EACH (node, tree, "nodes") {
        const cJSON *parent = json_first(node, "parentRefs");
        const char *id = parent ? id_of(drawing, parent) : NULL;
        GPtrArray *siblings = id ? g_hash_table_lookup(drawing->children, id) : NULL;
        if (id && !siblings)
            g_hash_table_insert(drawing->children, (char *)id, siblings = arena_list(drawing->view->arena));
        if (siblings)
            g_ptr_array_add(siblings, (cJSON *)node);
    }
}

static void write_tree(const View *view, Doc *doc)
{
    const Detail *app = need_app_detail(doc, view);
    const Detail *tree = app ? need_detail(doc, view, DETAIL_TREE, view->place.subject) : NULL;
    if (!tree)
        return;
    const Drawing drawing = {view, doc, arena_map(view->arena), arena_map(view->arena),
                             arena_map(view->arena)};
    JSON_EACH (resource, app->json, "status.resources")
        g_hash_table_insert(drawing.statuses, (char *)id_of(&drawing, resource),
                            (char *)json_keep(view->arena, resource, "status"));
    index_children(&drawing, tree->json);
    doc->caveat = comparison_doubt(view, app->json);
    if (doc->caveat && view->width)
        doc_line(doc, ROLE_WARNING, "%s%s", role_mark(ROLE_WARNING), doc->caveat);
    const guint first_line = doc->lines->len;
    // The roots first; then whatever names a parent that is not in the tree.
    for (int roots = 1; roots >= 0; roots--)
        JSON_EACH (node, tree->json, "nodes")
            if (!roots || !json_first(node, "parentRefs"))
                draw_node(&drawing, node, "", "", 0);
    if (json_first(tree->json, "orphanedNodes"))
        doc_heading(doc, "Orphaned: in its namespace, and in no app");
    JSON_EACH (node, tree->json, "orphanedNodes")
        draw_node(&drawing, node, "", "", 0);
    if (doc->lines->len == first_line)
        doc_line(doc, ROLE_DIM, "The app has no resources.");
}

static void tree_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_APP, view->place.subject);
    want_detail(view, keys, DETAIL_TREE, view->place.subject);
}

const Page TREE_PAGE = {
    "tree",
    "Tree",
    {{.write = write_tree, .title = "Resource tree", .key = "tree", .grows = true}},
    .needs = KIND(REDIS) | KINDS_FLEET,
    .main = KIND(REDIS),
    .details = tree_details,
    .about_app = true,
    .still = true,
};
