// Parses a manifest afresh for each use, since masking changes the tree.
#include "analysis/manifests/manifests.h"

#include "analysis/manifests/masking.h"
#include "decode/cache.h"
#include "util/text.h"
#include "util/yaml_write.h"

// The states inside a managed-resources value are JSON in strings, and read better as a part of the tree.
static cJSON *unfolded_copy(Arena *arena, const cJSON *value)
{
    const char *text = json_print(arena, value);
    cJSON *copy = json_parse_exact(arena, text, strlen(text));
    for (cJSON *member = cJSON_IsObject(copy) ? copy->child : NULL; member; member = member->next) {
        const cJSON *inner =
            g_str_has_suffix(member->string, "State") ? decode_embedded(arena, json_text(member, "")) : NULL;
        if (inner) {
            member->type = cJSON_Object;
            member->child = inner->child;
        }
    }
    return copy;
}

static cJSON *parse(Arena *arena, const Manifest *manifest)
{
    if (!manifest)
        return NULL;
    return manifest->node ? unfolded_copy(arena, manifest->node) : decode_embedded(arena, manifest->text);
}

static bool is_hook(const cJSON *object)
{
    const cJSON *annotations = json_at(object, "metadata.annotations");
    const char *helm_hook = json_member_text(annotations, "helm.sh/hook");
    return json_member(annotations, "argocd.argoproj.io/hook") ||
           (helm_hook && !text_is(helm_hook, "crd-install"));
}

static const char *title_of(Arena *arena, const cJSON *object)
{
    const char *namespace = text_or(json_keep(arena, object, "metadata.namespace"), "");
    const char *name = json_keep(
        arena, object, json_has(object, "metadata.name") ? "metadata.name" : "metadata.generateName");
    const char *version = text_or(json_text(object, "apiVersion"), ""), *slash = strchr(version, '/');
    const char *group = slash ? text_keep_sized(arena, version, (size_t)(slash - version)) : "";
    return resource_title(arena, &(ResourceRef){.group = group,
                                                .kind = text_or(json_keep(arena, object, "kind"), "?"),
                                                .namespace = namespace,
                                                .name = text_or(name, "?")});
}

const char *manifest_title(Arena *arena, const Manifest *manifest)
{
    g_autoptr(Arena) scratch = arena_new(0);
    return arena_strdup(arena, title_of(scratch, parse(scratch, manifest)));
}

ShownManifest manifest_show(Arena *arena, const Snapshot *snapshot, const Manifest *manifest)
{
    cJSON *object = parse(arena, manifest);
    Masking masking = masking_new(arena, snapshot);
    masking_apply(&masking, object);
    return (ShownManifest){.title = object ? title_of(arena, object) : NULL,
                           .yaml = yaml_of(arena, object),
                           .hook = is_hook(object),
                           .masked = masking.redaction.held_anything};
}

// What the API server and kubectl keep for themselves.
static cJSON *without_bookkeeping(cJSON *object)
{
    cJSON *metadata = json_member(object, "metadata"), *annotations = json_member(metadata, "annotations");
    cJSON_DetachItemViaPointer(metadata, json_member(metadata, "managedFields"));
    cJSON_DetachItemViaPointer(annotations, json_member(annotations, LAST_APPLIED));
    if (annotations && !annotations->child)
        cJSON_DetachItemViaPointer(metadata, annotations);
    return object;
}

ManifestDiff manifest_diff(Arena *arena, const Snapshot *snapshot, const Manifest *before,
                           const Manifest *after)
{
    cJSON *old = without_bookkeeping(parse(arena, before)), *new = without_bookkeeping(parse(arena, after));
    if (text_is(json_print(arena, old), json_print(arena, new)))
        return (ManifestDiff){.differs = false};
    Masking masking = masking_new(arena, snapshot);
    masking_apply_to_versions(&masking, old, new);
    return (ManifestDiff){.differs = true,
                          .is_new = !old,
                          .is_removed = !new,
                          .masked = masking.redaction.held_anything,
                          .diff = diff_lines(arena, yaml_of(arena, old), yaml_of(arena, new))};
}

// Argo CD puts a resource that names no namespace into the destination's; kubectl would use its own default.
static void set_namespace(Arena *arena, cJSON *object, ExportRules rules)
{
    cJSON *metadata = json_member(object, "metadata"), *empty = json_member(metadata, "namespace");
    if (!rules.namespace || !cJSON_IsObject(metadata) || !text_is_empty(json_text(empty, "")) ||
        g_hash_table_contains(rules.cluster_wide_kinds, text_or(json_text(object, "kind"), "")))
        return;
    cJSON *member = ARENA_NEW(arena, cJSON, 1);
    *member =
        (cJSON){.type = cJSON_String, .valuestring = (char *)rules.namespace, .string = (char *)"namespace"};
    cJSON_DetachItemViaPointer(metadata, empty);
    cJSON_AddItemToArray(metadata, member);
}

// A value that is only named like a credential is in Git as it is, and so is exported.
static bool holds_secret(Arena *arena, const Snapshot *snapshot, const Manifest *manifest)
{
    Masking masking = masking_new(arena, snapshot);
    masking_apply(&masking, parse(arena, manifest));
    return masking.redaction.held_secret;
}

ShownManifest manifest_export(Arena *arena, const Snapshot *snapshot, const Manifest *manifest,
                              ExportRules rules)
{
    cJSON *object = parse(arena, manifest);
    ShownManifest shown = {.title = object ? title_of(arena, object) : NULL, .hook = is_hook(object)};
    if (object && !shown.hook && (rules.with_secrets || !holds_secret(arena, snapshot, manifest))) {
        set_namespace(arena, object, rules);
        shown.yaml = yaml_of(arena, object);
    }
    return shown;
}
