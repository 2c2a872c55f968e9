// An app's resource tree, from the controller's cache.
#include "view/pages/pages.h"

enum { DEEPEST_LEVEL = 32 };

typedef struct {
    const View *view;
    Doc *doc;
    GHashTable *children; // lists of nodes, by their parent's id
    GHashTable *statuses; // the sync status of the app's own resources, by id
    GHashTable *drawn;
} Drawing;

static void draw_node(const Drawing *drawing, const TreeNode *node, const char *stem, const char *branch,
                      int level)
{
    Arena *arena = drawing->view->arena;
    const char *status = g_hash_table_lookup(drawing->statuses, node->id);
    const Role role = health_role(node->health);
    if (level > DEEPEST_LEVEL || !g_hash_table_add(drawing->drawn, (char *)node->id))
        return;
    doc_add(drawing->doc, ROLE_DIM, "%s%s", stem, branch);
    doc_put(drawing->doc, ROLE_PLAIN, resource_title(arena, &node->ref));
    if (status && !text_is(status, "Synced"))
        doc_add(drawing->doc, sync_role(status), "  %s", status);
    if (node->health)
        doc_add(drawing->doc, role, "  %s%s", role_mark(role), node->health);
    if (node->message)
        doc_add(drawing->doc, ROLE_DIM, "  %s", node->message);
    doc_end(drawing->doc, text_width(stem) + 4);

    const GPtrArray *children = g_hash_table_lookup(drawing->children, node->id);
    const char *deeper = arena_printf(arena, "%s%s", stem,
                                      !*branch                        ? ""
                                      : g_str_has_prefix(branch, "└") ? "   "
                                                                      : "│  ");
    for (guint i = 0; children && i < children->len; i++)
        draw_node(drawing, children->pdata[i], deeper, i + 1 == children->len ? "└─ " : "├─ ", level + 1);
}

static void write_tree(const View *view, Doc *doc)
{
    const AppDetail *app = need_app_detail(doc, view);
    const Detail *cached = app ? need_detail(doc, view, DETAIL_TREE, view->place.subject) : NULL;
    if (!cached)
        return;
    const ResourceTree *tree = cached->tree;
    const Drawing drawing = {.view = view,
                             .doc = doc,
                             .children = arena_map(view->arena),
                             .statuses = arena_map(view->arena),
                             .drawn = arena_map(view->arena)};
    EACH (const AppResource, resource, app->resources)
        g_hash_table_insert(drawing.statuses, (char *)resource_id(view->arena, &resource->ref),
                            (char *)resource->sync);
    EACH (TreeNode, node, tree->nodes)
        if (node->parent_id)
            g_ptr_array_add(arena_list_at(view->arena, drawing.children, node->parent_id), node);
    doc->caveat = comparison_doubt(view, app);
    if (doc->caveat && view->width)
        doc_line(doc, ROLE_WARNING, "%s%s", role_mark(ROLE_WARNING), doc->caveat);
    // The roots first; then whatever names a parent that is not in the tree.
    for (int roots = 1; roots >= 0; roots--)
        EACH (const TreeNode, node, tree->nodes)
            if (!roots || !node->parent_id)
                draw_node(&drawing, node, "", "", 0);
    if (tree->orphans->len)
        doc_heading(doc, "Orphaned: in its namespace, and in no app");
    EACH (const TreeNode, node, tree->orphans)
        draw_node(&drawing, node, "", "", 0);
    if (!tree->nodes->len && !tree->orphans->len)
        doc_line(doc, ROLE_DIM, "The app has no resources.");
}

static void tree_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_APP, view->place.subject);
    want_detail(view, keys, DETAIL_TREE, view->place.subject);
}

const Page TREE_PAGE = {
    .name = "tree",
    .title = "Tree",
    .panels = {{.write = write_tree, .title = "Resource tree", .key = "tree", .grows = true}},
    .needs = KIND(REDIS) | KINDS_FLEET,
    .main = KIND(REDIS),
    .details = tree_details,
    .about_app = true,
    .still = true,
};
