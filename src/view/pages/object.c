// One of an app's resources, as its cluster has it now.
#include "analysis/manifests/manifests.h"
#include "view/core/managed.h"
#include "view/pages/pages.h"
#include "view/pages/resources.h"

static const char *object_subject(const View *view, const char *server)
{
    const GPtrArray *scope = resources_in_scope(view);
    const ResourceRow *row = scope->len ? scope->pdata[0] : NULL;
    if (!row || !server)
        return NULL;
    const ResourceRef *ref = row->ref;
    return arena_printf(view->arena, "%s\n%s\n%s\n%s\n%s\n%s", server, ref->group,
                        text_or(row->node ? row->node->version : row->own->version, ""), ref->kind,
                        ref->namespace, ref->name);
}

static void write_object(const View *view, Doc *doc)
{
    const char *server = need_app_detail(doc, view) ? need_server(doc, view) : NULL;
    const char *subject = object_subject(view, server);
    if (server && !subject) {
        doc_line(doc, ROLE_DIM,
                 view_detail(view, DETAIL_TREE, view->place.subject) ? "The app no longer has it."
                                                                     : "Reading…");
        doc->status = STATUS_UNAVAILABLE;
    }
    const Detail *detail = subject ? need_detail(doc, view, DETAIL_OBJECT, subject) : NULL;
    if (!detail)
        return;
    g_autoptr(Arena) scratch = arena_new(0);
    const ShownManifest shown = manifest_show(scratch, view->snapshot, &detail->object);
    doc_line(doc, ROLE_DIM, "# %s in %s%s", text_or(shown.title, "?"),
             text_or(describe_access(view, server, detail), IN_CLUSTER_NAME), shown.masked ? ", masked" : "");
    const ResourceRow *row = resources_in_scope(view)->pdata[0];
    const char *doubt = identity_doubt(view, row->node, detail);
    if (doubt)
        doc_line(doc, ROLE_BAD, "# %s%s", role_mark(ROLE_BAD), doubt);
    doc_code(doc, shown.yaml);
}

static void object_details(const View *view, GPtrArray *keys)
{
    const char *subject = object_subject(view, need_server(doc_new(view->arena), view));
    want_resources(view, keys);
    if (subject)
        want_detail(view, keys, DETAIL_OBJECT, subject);
}

const Page OBJECT_PAGE = {
    .name = "object",
    .title = "Live",
    .panels = {{.write = write_object, .title = "Live YAML", .grows = true}},
    .needs = KIND(REDIS) | KINDS_FLEET,
    .details = object_details,
    .about_app = true,
    .still = true,
};
