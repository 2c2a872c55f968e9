// Argo CD hashes a source as Go writes it: members in the order of their structs, and empty ones left out.
// A member that is unknown here gives another hash, and then no entry is taken for the source's.
#include "decode/source_hash.h"

#include "util/fnv.h"
#include "util/text.h"

// The members of each struct, by the name under which it stands. Anything else is a map, and sorted already.
static const struct {
    const char *name;
    const char *members[20];
} STRUCTS[] = {
    {.name = "helm",
     .members = {"valueFiles", "parameters", "releaseName", "values", "fileParameters", "version",
                 "passCredentials", "ignoreMissingValueFiles", "skipCrds", "valuesObject", "namespace",
                 "kubeVersion", "apiVersions", "skipTests", "skipSchemaValidation"}},
    {.name = "parameters", .members = {"name", "value", "forceString", "string", "map", "array"}},
    {.name = "kustomize",
     .members = {"namePrefix", "nameSuffix", "images", "commonLabels", "version", "commonAnnotations",
                 "forceCommonLabels", "forceCommonAnnotations", "namespace", "commonAnnotationsEnvsubst",
                 "replicas", "patches", "components", "ignoreMissingComponents", "labelWithoutSelector",
                 "kubeVersion", "apiVersions", "labelIncludeTemplates"}},
    {.name = "replicas", .members = {"name", "count"}},
    {.name = "patches", .members = {"path", "patch", "target", "options"}},
    {.name = "target",
     .members = {"group", "version", "kind", "name", "namespace", "annotationSelector", "labelSelector"}},
    {.name = "directory", .members = {"recurse", "jsonnet", "exclude", "include"}},
    {.name = "plugin", .members = {"name", "env", "parameters"}},
};
static const char *const SOURCE_MEMBERS[] = {"path",   "targetRevision", "helm", "kustomize", "directory",
                                             "plugin", "chart",          "ref",  "name",      NULL};

static void append_value(GString *out, const cJSON *value, const char *struct_name);

static void append_text(GString *out, const char *text)
{
    static const char SPECIAL[] = "\"\\\n\r\t", LETTERS[] = "\"\\nrt";
    for (g_string_append_c(out, '"'); *text; text++) {
        if (strchr(SPECIAL, *text))
            g_string_append_printf(out, "\\%c", LETTERS[strchr(SPECIAL, *text) - SPECIAL]);
        else if (strchr("<>&", *text) || (guchar)*text < ' ')
            g_string_append_printf(out, "\\u%04x", (guchar)*text);
        else
            g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

static void append_member(GString *out, const cJSON *member, bool in_struct)
{
    if (!strchr("{[", out->str[out->len - 1]))
        g_string_append_c(out, ',');
    if (member->string) {
        append_text(out, member->string);
        g_string_append_c(out, ':');
    }
    append_value(out, member, in_struct ? member->string : NULL);
}

static void append_fields(GString *out, const cJSON *object, const char *const *names)
{
    for (; *names; names++) {
        const cJSON *member = json_member(object, *names);
        const bool empty = cJSON_IsFalse(member) || (cJSON_IsArray(member) && !member->child) ||
                           text_is(cJSON_GetStringValue(member), "");
        if (member && !empty)
            append_member(out, member, true);
    }
}

static const char *const *members_of(const char *struct_name)
{
    for (size_t i = 0; struct_name && i < G_N_ELEMENTS(STRUCTS); i++)
        if (text_is(STRUCTS[i].name, struct_name))
            return STRUCTS[i].members;
    return NULL;
}

static void append_value(GString *out, const cJSON *value, const char *struct_name)
{
    if (cJSON_IsString(value)) {
        append_text(out, value->valuestring);
    } else if (cJSON_IsArray(value)) {
        g_string_append_c(out, '[');
        JSON_EACH (element, value, "")
            append_value(g_string_append(out, element == value->child ? "" : ","), element, struct_name);
        g_string_append_c(out, ']');
    } else if (cJSON_IsObject(value)) {
        g_string_append_c(out, '{');
        if (members_of(struct_name))
            append_fields(out, value, members_of(struct_name));
        else
            JSON_EACH (member, value, "")
                append_member(out, member, false);
        g_string_append_c(out, '}');
    } else {
        g_autofree char *literal = cJSON_PrintUnformatted(value);
        g_string_append(out, literal);
    }
}

static GString *begin_source(const cJSON *source)
{
    // For Git, the commit in the key stands for the repository and the target.
    const bool is_chart = !text_is_empty(json_text(source, "chart"));
    GString *out = g_string_new("{\"appSrc\":{\"repoURL\":");
    append_text(out, is_chart ? text_or(json_text(source, "repoURL"), "") : "");
    for (const char *const *name = SOURCE_MEMBERS; *name; name++)
        if (is_chart || !text_is(*name, "targetRevision"))
            append_fields(out, source, (const char *[]){*name, NULL});
    return g_string_append(out, "},\"srcRefs\":");
}

uint32_t source_hash(const cJSON *source)
{
    g_autoptr(GString) out = begin_source(source);
    return fnv32(g_string_append(out, "{}}")->str);
}

static const char *normal_url(Arena *arena, const char *url)
{
    char *normal = g_strstrip(arena_own(arena, g_ascii_strdown(url, -1), g_free));
    if (g_str_has_suffix(normal, ".git"))
        normal[strlen(normal) - strlen(".git")] = '\0';
    if (!strstr(normal, "://") && strchr(normal, ':'))
        *strchr(normal, ':') = '/';
    return g_str_has_prefix(normal, "ssh://") ? normal + strlen("ssh://") : normal;
}

static bool takes_values_from(const cJSON *source, const char *prefix)
{
    JSON_EACH (file, source, "helm.valueFiles")
        if (g_str_has_prefix(text_or(json_text(file, ""), ""), prefix))
            return true;
    JSON_EACH (parameter, source, "helm.fileParameters")
        if (g_str_has_prefix(text_or(json_text(parameter, "path"), ""), prefix))
            return true;
    return false;
}

// Go writes a map in the order of its keys.
static void add_sorted(cJSON *map, const char *key, cJSON *value)
{
    int place = 0;
    cJSON_DeleteItemFromObjectCaseSensitive(map, key);
    JSON_EACH (member, map, "")
        place += strcmp(member->string, key) < 0;
    cJSON_AddItemToObject(map, key, value);
    cJSON_InsertItemInArray(map, place, cJSON_DetachItemViaPointer(map, value));
}

uint32_t deployed_source_hash(const cJSON *source, const cJSON *entry, bool by_commit)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    g_autoptr(cJSON) references = cJSON_CreateObject();
    g_autoptr(cJSON) commits = cJSON_CreateObject();
    const cJSON *other = json_first(entry, "sources"), *revision = json_first(entry, "revisions");
    for (; other && revision; other = other->next, revision = revision->next) {
        const char *name = json_text(other, "ref"), *url = text_or(json_text(other, "repoURL"), "");
        if (text_is_empty(name))
            continue;
        const bool used = takes_values_from(source, arena_printf(scratch, "$%s/", name));
        const char *commit = used ? text_or(json_text(revision, ""), "") : "";
        cJSON *reference = cJSON_CreateObject();
        cJSON_AddStringToObject(reference, "repoURL", url);
        cJSON_AddStringToObject(reference, "project", "");
        cJSON_AddStringToObject(reference, "targetRevision",
                                by_commit ? commit : text_or(json_text(other, "targetRevision"), ""));
        cJSON_AddStringToObject(reference, "chart", "");
        add_sorted(references, arena_printf(scratch, "$%s", name), reference);
        if (used)
            add_sorted(commits, normal_url(scratch, url), cJSON_CreateString(commit));
    }
    g_autoptr(GString) out = begin_source(source);
    append_value(out, references, NULL);
    if (commits->child)
        append_value(g_string_append(out, ",\"resolvedRevisions\":"), commits, NULL);
    return fnv32(g_string_append_c(out, '}')->str);
}

uint32_t cluster_hash(const cJSON *info)
{
    g_autoptr(Arena) scratch = arena_new(0);
    GPtrArray *apis = arena_list(scratch);
    JSON_EACH (api, info, "apiVersions")
        g_ptr_array_add(apis, (char *)text_or(cJSON_GetStringValue(api), ""));
    g_ptr_array_sort(apis, text_compare_items);
    GString *out = arena_string(scratch);
    g_string_printf(out, "%s|", text_or(json_text(info, "serverVersion"), ""));
    for (guint i = 0; i < apis->len; i++)
        g_string_append(g_string_append(out, i ? "," : ""), apis->pdata[i]);
    return fnv32(out->str);
}
