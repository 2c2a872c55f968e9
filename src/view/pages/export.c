// A manifest entry as YAML that kubectl can apply. Nothing in it is masked, since applying a mask would
// overwrite the real value: what would need one is left out.
#include "analysis/manifests/manifests.h"
#include "analysis/manifests/masking.h"
#include "decode/cache.h"
#include "view/pages/pages.h"

static const char *app_of(const View *view)
{
    const CacheEntry *entry = arena_own(view->arena, decode_cache_key(view->place.subject), record_free);
    const bool named = entry->family == FAMILY_MANIFESTS && entry->app && view->model->namespace;
    return named ? app_key_of_cache_name(view->arena, entry->app, view->model->namespace) : NULL;
}

// Argo CD puts a resource that names no namespace into the destination's; kubectl would use its own default.
static void set_namespace(Arena *arena, cJSON *object, GHashTable *cluster_wide_kinds, const char *namespace)
{
    cJSON *metadata = json_member(object, "metadata"), *empty = json_member(metadata, "namespace");
    if (!namespace || !cJSON_IsObject(metadata) || !text_is_empty(json_text(empty, "")) ||
        g_hash_table_contains(cluster_wide_kinds, text_or(json_text(object, "kind"), "")))
        return;
    cJSON *member = ARENA_NEW(arena, cJSON, 1);
    *member = (cJSON){.type = cJSON_String, .valuestring = (char *)namespace, .string = (char *)"namespace"};
    cJSON_DetachItemViaPointer(metadata, empty);
    cJSON_AddItemToArray(metadata, member);
}

static const char *write_destination(const View *view, Doc *doc, const cJSON *value)
{
    const CacheEntry *entry = arena_own(view->arena, decode_cache_key(view->place.subject), record_free);
    const Detail *app = view_detail(view, DETAIL_APP, text_or(app_of(view), ""));
    const cJSON *destination = app ? json_at(app->json, "spec.destination") : NULL;
    const char *cluster =
        text_or(json_keep(view->arena, destination, "server"), json_keep(view->arena, destination, "name"));
    const char *namespace = text_or(json_keep(view->arena, destination, "namespace"), NULL);
    namespace = text_or(cache_entry_namespace(view->arena, entry),
                        text_or(namespace, json_keep(view->arena, value, "manifestResponse.namespace")));
    doc_line(doc, ROLE_DIM, "# App %s at revision %s", text_or(entry->app, "?"),
             text_or(entry->revision, "?"));
    if (cluster)
        doc_line(doc, ROLE_DIM, "# Destination: cluster %s, namespace %s", cluster, text_or(namespace, "-"));
    else
        doc_line(doc, ROLE_DIM, "# Destination: namespace %s of an unknown cluster (%s)",
                 text_or(namespace, "-"), app ? text_or(app->error, "it names none") : "no app");
    return namespace;
}

// A value that is only named like a credential is in Git as it is, and so is exported.
static bool holds_secret(const View *view, Arena *scratch, const cJSON *text)
{
    Masking masking = masking_new(scratch, view->model);
    masking_apply(&masking, decode_embedded(scratch, text, ""));
    return masking.redaction.held_secret;
}

static void write_manifests(const View *view, Doc *doc, const cJSON *value)
{
    const char *namespace = write_destination(view, doc, value);
    const Detail *app = view_detail(view, DETAIL_APP, text_or(app_of(view), ""));
    GHashTable *cluster_wide_kinds = arena_map(view->arena);
    JSON_EACH (resource, app ? app->json : NULL, "status.resources")
        if (text_is_empty(json_text(resource, "namespace")) && json_text(resource, "kind"))
            g_hash_table_add(cluster_wide_kinds, (char *)json_text(resource, "kind"));

    GString *yaml = arena_string(view->arena);
    JSON_EACH (text, value, "manifestResponse.manifests") {
        g_autoptr(Arena) scratch = arena_new(0);
        cJSON *object = decode_embedded(scratch, text, "");
        const char *title = manifest_title(scratch, object);
        if (!object) {
            doc_line(doc, ROLE_DIM, "# Left out: a manifest that is not a JSON object");
        } else if (manifest_is_hook(object)) {
            doc_line(doc, ROLE_DIM, "# Left out: %s, a hook", title);
        } else if (!view->show_secrets && holds_secret(view, scratch, text)) {
            doc_line(doc, ROLE_DIM, "# Left out: %s, which holds secrets; --show-secrets includes it", title);
        } else {
            set_namespace(scratch, object, cluster_wide_kinds, namespace);
            g_string_append(g_string_append(yaml, "---\n"), manifest_yaml(scratch, object));
        }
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
    if (detail->corrupt) {
        doc_line(doc, ROLE_BAD, "The entry is corrupt: it does not match its cacheEntryHash.");
    } else if (!json_has(detail->json, "manifestResponse")) {
        doc_line(doc, ROLE_BAD, "The entry holds an error instead of manifests: %s",
                 text_or(error_keep(view->arena, json_text(detail->json, "mostRecentError")), "no message"));
    } else {
        doc->status = STATUS_FINE;
        write_manifests(view, doc, detail->json);
    }
}

static void export_details(const View *view, GPtrArray *keys)
{
    want_detail(view, keys, DETAIL_ENTRY, view->place.subject);
    if (app_of(view))
        want_detail(view, keys, DETAIL_APP, app_of(view));
}

const Page EXPORT_PAGE = {"show",
                          "Manifests",
                          {{.write = write_export, .key = "yaml"}},
                          .needs = KIND(REDIS),
                          .main = KIND(REDIS),
                          .details = export_details};
