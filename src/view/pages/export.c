// A manifest entry as YAML that kubectl can apply.
#include "analysis/manifests/manifests.h"
#include "decode/cache.h"
#include "view/pages/pages.h"

static const char *app_of(const View *view)
{
    const CacheEntry *entry = arena_own(view->arena, decode_cache_key(view->place.subject), record_free);
    const bool named = entry->family == FAMILY_MANIFESTS && entry->app && view->snapshot->namespace;
    return named ? app_key_of_cache_name(view->arena, entry->app, view->snapshot->namespace) : NULL;
}

static const char *write_destination(const View *view, Doc *doc, const CacheValue *value,
                                     const Detail *detail)
{
    const CacheEntry *entry = arena_own(view->arena, decode_cache_key(view->place.subject), record_free);
    const AppDetail *app = detail ? detail->app : NULL;
    const char *namespace = text_or(cache_entry_namespace(view->arena, entry),
                                    text_or(app ? app->target_namespace : NULL, value->namespace));
    doc_line(doc, ROLE_DIM, "# App %s at revision %s", text_or(entry->app, "?"),
             text_or(entry->revision, "?"));
    if (app && app->cluster)
        doc_line(doc, ROLE_DIM, "# Destination: cluster %s, namespace %s", app->cluster,
                 text_or(namespace, "-"));
    else
        doc_line(doc, ROLE_DIM, "# Destination: namespace %s of an unknown cluster (%s)",
                 text_or(namespace, "-"), detail ? text_or(detail->error, "it names none") : "no app");
    return namespace;
}

static void write_manifests(const View *view, Doc *doc, const CacheValue *value)
{
    const ExportChoices *choices = view->place.choices;
    const Detail *app = view_detail(view, DETAIL_APP, app_of(view));
    const ExportRules rules = {.namespace = write_destination(view, doc, value, app),
                               .cluster_wide_kinds = arena_map(view->arena),
                               .with_secrets = choices && choices->show_secrets};
    if (app && app->app)
        EACH (const AppResource, resource, app->app->resources)
            if (!*resource->ref.namespace)
                g_hash_table_add(rules.cluster_wide_kinds, (char *)resource->ref.kind);

    GString *yaml = arena_string(view->arena);
    EACH (const Manifest, manifest, value->manifests) {
        g_autoptr(Arena) scratch = arena_new(0);
        const ShownManifest exported = manifest_export(scratch, view->snapshot, manifest, rules);
        if (exported.yaml)
            g_string_append(g_string_append(yaml, "---\n"), exported.yaml);
        else if (!exported.title)
            doc_line(doc, ROLE_DIM, "# Left out: a manifest that is not a JSON object");
        else
            doc_line(doc, ROLE_DIM, "# Left out: %s, %s", exported.title,
                     exported.hook ? "a hook" : "which holds secrets; --show-secrets includes it");
    }
    doc_code(doc, yaml->str);
}

static void write_export(const View *view, Doc *doc)
{
    if (!app_of(view)) {
        write_entry(view, doc);
        return;
    }
    const Detail *detail = need_detail(doc, view, DETAIL_ENTRY, view->place.subject);
    if (!detail)
        return;
    doc->status = STATUS_UNAVAILABLE;
    if (detail->value->corrupt) {
        doc_line(doc, ROLE_BAD, "The entry is corrupt: it does not match its cacheEntryHash.");
    } else if (!detail->value->has_manifests) {
        doc_line(doc, ROLE_BAD, "The entry holds an error instead of manifests: %s",
                 text_or(detail->value->whole_error, "no message"));
    } else {
        doc->status = STATUS_FINE;
        write_manifests(view, doc, detail->value);
    }
}

static void export_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_ENTRY, view->place.subject);
    if (app_of(view))
        want_detail(view, keys, DETAIL_APP, app_of(view));
}

const Page EXPORT_PAGE = {.name = "show",
                          .title = "Manifests",
                          .panels = {{.write = write_export, .key = "yaml"}},
                          .needs = KIND(REDIS),
                          .main = KIND(REDIS),
                          .details = export_details};
