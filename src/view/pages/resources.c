// An app's resources as rows: its own on its page, and all that they have made in its tree.
#include "view/pages/resources.h"

#include "view/core/managed.h"
#include "view/pages/pages.h"

constexpr int DEEPEST_LEVEL = 32;

static Cell row_title(const View *view, const void *row)
{
    const ResourceRow *resource = row;
    Cell cell = text_cell(resource_title(view->arena, resource->ref), ROLE_PLAIN);
    cell.prefix = resource->branch;
    // Its namespace is its parent's.
    cell.brief = resource->parent
                     ? arena_printf(view->arena, "%s %s", resource->ref->kind, resource->ref->name)
                     : NULL;
    return cell;
}

static Role if_current(const View *view, Role role)
{
    return unless_frozen(fleet_app(view->fleet, view->place.subject), role);
}

static Cell resource_sync(const View *view, const void *row)
{
    const AppResource *own = ((const ResourceRow *)row)->own;
    Cell cell = text_cell(own ? own->sync : NULL, if_current(view, sync_role(own ? own->sync : NULL)));
    cell.shown = !own ? "" : own->hook ? "hook" : NULL;
    return cell;
}

// From Argo CD 3 on, only the tree has it.
static Cell resource_health(const View *view, const void *row)
{
    const ResourceRow *resource = row;
    const char *health =
        text_or(resource->node ? resource->node->health : NULL, resource->own ? resource->own->health : NULL);
    Cell cell = text_cell(health, if_current(view, health_role(health)));
    cell.shown = text_or(health, "");
    return cell;
}

static Cell resource_message(const View *, const void *row)
{
    const ResourceRow *resource = row;
    return text_cell(text_or(resource->node ? resource->node->message : NULL,
                             resource->own ? resource->own->message : NULL),
                     ROLE_PLAIN);
}

static Cell resource_note(const View *view, const void *row)
{
    const ResourceRow *resource = row;
    const bool leftover = resource->own && resource->own->left_git;
    const char *lead = leftover             ? "no longer in Git"
                       : resource->orphaned ? "orphaned: in no app"
                                            : resource_message(view, row).text;
    const char *info = resource->node ? resource->node->info : NULL;
    return text_cell(lead && info ? arena_printf(view->arena, "%s · %s", lead, info)
                                  : text_or(lead, text_or(info, "")),
                     leftover ? ROLE_WARNING : ROLE_DIM);
}

static Cell resource_parent(const View *view, const void *row)
{
    const ResourceRow *parent = ((const ResourceRow *)row)->parent;
    return text_cell(parent ? resource_title(view->arena, parent->ref) : NULL, ROLE_PLAIN);
}

static Cell resource_age(const View *, const void *row)
{
    const TreeNode *node = ((const ResourceRow *)row)->node;
    return number_cell(node ? node->created_at : NAN, ROLE_DIM);
}

static const Column RESOURCE_COLUMNS[] = {
    {.key = "group", VIA(ResourceRow, ref, ResourceRef, group)},
    {.key = "kind", VIA(ResourceRow, ref, ResourceRef, kind)},
    {.key = "namespace", VIA(ResourceRow, ref, ResourceRef, namespace)},
    {.key = "name", VIA(ResourceRow, ref, ResourceRef, name)},
    {.title = "resource", .get = row_title, .least = 34, .searched = true},
    {.key = "sync", .title = "sync", .get = resource_sync, .searched = true},
    {.key = "health", .title = "health", .get = resource_health, .searched = true},
    {.key = "createdAt", .title = "created", .format = AS_AGE, .get = resource_age, .spare = 4},
    {.title = "note", .get = resource_note, .least = 12, .searched = true},
    {.key = "message", .get = resource_message},
    {.key = "hook", .format = AS_BOOL, VIA(ResourceRow, own, AppResource, hook)},
    {.key = "leftGit", .format = AS_BOOL, VIA(ResourceRow, own, AppResource, left_git)},
    {.key = "parent", .get = resource_parent},
    {.key = "orphaned", .format = AS_BOOL, FIELD(ResourceRow, orphaned)},
    {},
};

static const ResourceTree *cached_tree(const View *view)
{
    const Detail *detail = view_detail(view, DETAIL_TREE, view->place.subject);
    return detail && !detail->error ? detail->tree : NULL;
}

static ResourceRow *add_row(const View *view, GPtrArray *rows, ResourceRow row)
{
    ResourceRow *added = ARENA_NEW(view->arena, ResourceRow, 1);
    *added = row;
    g_ptr_array_add(rows, added);
    return added;
}

static void list_own_resources(const View *view, GPtrArray *rows)
{
    const AppDetail *app = view_app_detail(view);
    const ResourceTree *tree = cached_tree(view);
    if (!app)
        return;
    GHashTable *nodes = arena_map(view->arena);
    if (tree)
        EACH (TreeNode, node, tree->nodes)
            g_hash_table_insert(nodes, (char *)node->id, node);
    EACH (const AppResource, own, app->resources)
        add_row(view, rows,
                (ResourceRow){.ref = &own->ref,
                              .own = own,
                              .node = g_hash_table_lookup(nodes, resource_id(view->arena, &own->ref))});
}

static int rank_resource(const View *view, const void *row)
{
    const Role health = resource_health(view, row).role;
    return health == ROLE_BAD                                            ? 0
           : health == ROLE_ACCENT                                       ? 1
           : text_is(((const ResourceRow *)row)->own->sync, "OutOfSync") ? 2
                                                                         : 3;
}

static const char *resource_selector(const View *view, const void *row)
{
    const ResourceRef *ref = ((const ResourceRow *)row)->ref;
    return arena_printf(view->arena, "%s:%s:%s%s%s", ref->group, ref->kind, ref->namespace,
                        *ref->namespace ? "/" : "", ref->name);
}

static const char *copy_resource(const View *, const void *row)
{
    return ((const ResourceRow *)row)->ref->name;
}

static const char *resource_part(const View *view, const void *row)
{
    return resource_id(view->arena, ((const ResourceRow *)row)->ref);
}

static Place open_resource(const View *view, const void *row)
{
    const ResourceRef *ref = ((const ResourceRow *)row)->ref;
    const char *key = arena_printf(view->arena, "%s/%s", ref->namespace, ref->name);
    if (text_is(ref->group, "argoproj.io") && text_is(ref->kind, "Application") &&
        fleet_app(view->fleet, key))
        return (Place){.page = &APP_PAGE, .subject = key};
    if (text_is(ref->kind, "ApplicationSet") && snapshot_get(view->snapshot, KIND_APPSET, key))
        return (Place){.page = &APPSET_PAGE, .subject = key};
    return (Place){.page = &OBJECT_PAGE, .subject = view->place.subject, .part = resource_part(view, row)};
}

static const char *resources_caption(const View *view, const GPtrArray *rows)
{
    const Detail *tree = view_detail(view, DETAIL_TREE, view->place.subject);
    return arena_printf(view->arena, "%u%s", rows->len,
                        tree && tree->error ? " · the cache does not give their health" : "");
}

#define RESOURCE_ROWS                                                                                        \
    .columns = RESOURCE_COLUMNS, .id = resource_selector, .part = resource_part, .copy = copy_resource,      \
    .open = open_resource, .kind = ROW_RESOURCE

const Table RESOURCES_TABLE = {.key = "resources",
                               .title = "Resources",
                               .list = list_own_resources,
                               .rank = rank_resource,
                               RESOURCE_ROWS,
                               .caption = resources_caption};

typedef struct {
    const View *view;
    GPtrArray *rows;
    GHashTable *children; // lists of nodes, by their parent's id
    GHashTable *own;      // the app's own resources, by id
    GHashTable *listed;
    bool orphans;
} Walk;

static void add_branch(const Walk *walk, const TreeNode *node, const ResourceRow *parent, const char *stem,
                       bool last, int level)
{
    Arena *arena = walk->view->arena;
    if (level > DEEPEST_LEVEL || !g_hash_table_add(walk->listed, (char *)node->id))
        return;
    const ResourceRow *row = add_row(
        walk->view, walk->rows,
        (ResourceRow){.ref = &node->ref,
                      .own = g_hash_table_lookup(walk->own, node->id),
                      .node = node,
                      .parent = parent,
                      .branch = parent ? arena_printf(arena, "%s%s", stem, last ? "└─ " : "├─ ") : NULL,
                      .orphaned = walk->orphans});
    const GPtrArray *children = g_hash_table_lookup(walk->children, node->id);
    const char *deeper = children && parent ? arena_printf(arena, "%s%s", stem, last ? "   " : "│  ") : "";
    for (guint i = 0; children && i < children->len; i++)
        add_branch(walk, children->pdata[i], row, deeper, i + 1 == children->len, level + 1);
}

static void list_tree(const View *view, GPtrArray *rows)
{
    const AppDetail *app = view_app_detail(view);
    const ResourceTree *tree = cached_tree(view);
    if (!app || !tree)
        return;
    Walk walk = {.view = view,
                 .rows = rows,
                 .children = arena_map(view->arena),
                 .own = arena_map(view->arena),
                 .listed = arena_map(view->arena)};
    EACH (AppResource, own, app->resources)
        g_hash_table_insert(walk.own, (char *)resource_id(view->arena, &own->ref), own);
    EACH (TreeNode, node, tree->nodes)
        if (node->parent_id)
            g_ptr_array_add(arena_list_at(view->arena, walk.children, node->parent_id), node);
    // The roots first; then whatever names a parent that is not in the tree.
    for (int roots = 1; roots >= 0; roots--)
        EACH (const TreeNode, node, tree->nodes)
            if (!roots || !node->parent_id)
                add_branch(&walk, node, NULL, "", false, 0);
    walk.orphans = true;
    EACH (const TreeNode, node, tree->orphans)
        add_branch(&walk, node, NULL, "", false, 0);
}

const GPtrArray *resources_in_scope(const View *view)
{
    GPtrArray *all = arena_list(view->arena), *own = arena_list(view->arena),
              *scope = arena_list(view->arena);
    list_tree(view, all);
    list_own_resources(view, own);
    EACH (ResourceRow, row, own)
        if (!row->node)
            g_ptr_array_add(all, row);
    const ResourceRow *root = NULL;
    EACH (ResourceRow, row, all) {
        const ResourceRow *above = row;
        root = !root && view->place.part && text_is(resource_part(view, row), view->place.part) ? row : root;
        while (above && above != root)
            above = above->parent;
        if (view->place.part ? above != NULL : !row->orphaned)
            g_ptr_array_add(scope, row);
    }
    return scope;
}

const char *describe_scope(const View *view)
{
    const GPtrArray *scope = view->place.part ? resources_in_scope(view) : NULL;
    const ResourceRef *ref = scope && scope->len ? ((const ResourceRow *)scope->pdata[0])->ref : NULL;
    return ref ? arena_printf(view->arena, "%s %s", ref->kind, ref->name)
               : key_title(view, view->place.subject);
}

const char *need_server(Doc *doc, const View *view)
{
    const FleetApp *row = fleet_app(view->fleet, view->place.subject);
    const char *server = row ? app_server_address(row) : NULL;
    if (!server) {
        doc_line(doc, ROLE_WARNING, "The app's cluster is not known.");
        doc->status = STATUS_UNAVAILABLE;
    }
    return server;
}

static void write_tree_notice(const View *view, Doc *doc)
{
    const AppDetail *app = need_app_detail(doc, view);
    const Detail *cached = app ? need_detail(doc, view, DETAIL_TREE, view->place.subject) : NULL;
    if (!cached)
        return;
    doc->caveat = comparison_doubt(view, app);
    if (doc->caveat && view->width)
        doc_line(doc, ROLE_WARNING, "%s%s", role_mark(ROLE_WARNING), doc->caveat);
    if (!cached->tree->nodes->len && !cached->tree->orphans->len)
        doc_line(doc, ROLE_DIM, "The app has no resources.");
}

static const char *tree_caption(const View *view, const GPtrArray *)
{
    return view->place.subject;
}

static const Table TREE_TABLE = {
    .key = "nodes", .title = "Resource tree", .list = list_tree, RESOURCE_ROWS, .caption = tree_caption};

void want_resources(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_APP, view->place.subject);
    want_detail(view, keys, DETAIL_TREE, view->place.subject);
}

const Page TREE_PAGE = {
    .name = "tree",
    .title = "Tree",
    .panels = {{.write = write_tree_notice, .optional = true},
               {.table = &TREE_TABLE, .grows = true, .focused = true, .untitled = true}},
    .needs = KIND(REDIS) | KINDS_FLEET,
    .main = KIND(REDIS),
    .text_key = "tree",
    .details = want_resources,
    .about_app = true,
};
