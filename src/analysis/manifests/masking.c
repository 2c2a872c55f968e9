// Walks a manifest, and carries down what the place of a value says about it.
#include "analysis/manifests/masking.h"

#include "model/kube.h"
#include "util/credential_names.h"
#include "util/text.h"
#include "util/yaml_read.h"
#include "util/yaml_write.h"

typedef enum {
    AMONG_PLAIN,
    AMONG_CREDENTIALS, // under a name like a credential's: all but references and switches
    AMONG_PARAMETERS,  // of a child Application: all but switches
    AMONG_SECRET_DATA, // everything
} Among;

typedef struct {
    Among among;
    const char *path; // tells this value from the others when versions are compared
    bool is_secret;   // as an item of a SecretList is, without saying so
    bool in_parameters;
} Position;

static void mask_node(Masking *masking, cJSON *node, Position position);

Masking masking_new(Arena *arena, const Snapshot *snapshot)
{
    Masking masking = {.redaction.arena = arena};
    if (!snapshot_has(snapshot, KIND_CONFIGMAP))
        return masking;
    const char *list = key_value(snapshot_get_named(snapshot, KIND_CONFIGMAP, "argocd-cm"),
                                 "resource.sensitive.mask.annotations");
    GPtrArray *names = arena_list(arena);
    for (char *rest = arena_strdup(arena, list); rest;)
        g_ptr_array_add(names, g_strstrip(strsep(&rest, ",")));
    masking.annotations = names;
    return masking;
}

static void hide(Masking *masking, cJSON *value, const char *path)
{
    Arena *arena = masking->redaction.arena;
    const char *text = cJSON_GetStringValue(value);
    // Argo CD's own masks differ in length where the values differ, so those are kept.
    if (text && !text[strspn(text, "+")])
        return;
    const char *note = redaction_note(&masking->redaction, path, json_print(arena, value));
    value->type = cJSON_String;
    value->valuestring = arena_printf(arena, "++++++++%s%s", *note ? " " : "", note);
    value->child = NULL;
}

static void mask_scalar(Masking *masking, cJSON *value, Position position)
{
    const char *text = cJSON_GetStringValue(value);
    const bool harmless =
        text ? value_is_harmless(text, strlen(text)) : !cJSON_IsNumber(value) && !cJSON_IsRaw(value);
    if (position.among == AMONG_SECRET_DATA || (position.among != AMONG_PLAIN && !harmless)) {
        // Git has a child's parameters too, but one that looks like a credential is as good as a Secret.
        Redaction inner = {.arena = masking->redaction.arena};
        redact(&inner, text);
        masking->redaction.held_secret |=
            inner.held_secret ||
            (position.in_parameters && (position.among == AMONG_CREDENTIALS || inner.held_anything));
        hide(masking, value, position.path);
    } else if (text) {
        value->valuestring = (char *)redact(&masking->redaction, text);
    }
}

static NameMeaning meaning_of(const char *name)
{
    // Of an annotation, the domain says nothing.
    const char *slash = name ? strrchr(name, '/') : NULL;
    if (slash && g_str_has_prefix(name, "checksum/"))
        return NAME_REFERENCE;
    name = slash ? slash + 1 : text_or(name, "");
    return name_meaning(name, strlen(name));
}

// What a value is called: by its key, by the `name` beside it, or by the flag before it.
static const char *name_of(const cJSON *parent, const cJSON *child)
{
    if (cJSON_IsObject(parent)) {
        const char *sibling = text_or(json_member_text(parent, "name"), json_member_text(parent, "key"));
        const char *pointer = text_or(sibling, json_member_text(parent, "path"));
        return pointer && (text_is(child->string, "value") || text_is(child->string, "string"))
                   ? pointer
                   : child->string;
    }
    const char *flag = child == parent->child ? NULL : cJSON_GetStringValue(child->prev);
    const bool is_argument =
        flag && *flag == '-' && !strpbrk(flag, "= ") && *text_or(cJSON_GetStringValue(child), "") != '-';
    return is_argument ? flag : NULL;
}

static bool is_secret(const cJSON *object, Position position)
{
    return (position.is_secret || text_is(json_member_text(object, "kind"), "Secret")) &&
           (json_has(object, "metadata") || json_has(object, "data") || json_has(object, "stringData"));
}

// Of an Application's source, also where an ApplicationSet or a status has one.
static bool holds_parameters(const cJSON *parent, const char *key)
{
    if (text_is(parent->string, "helm"))
        return text_is(key, "values") || text_is(key, "valuesObject") || text_is(key, "parameters");
    return text_is(parent->string, "plugin") && (text_is(key, "env") || text_is(key, "parameters"));
}

static Among among_of(const cJSON *parent, const cJSON *child, Position position)
{
    const char *name = name_of(parent, child);
    const NameMeaning meaning = meaning_of(name);
    if (position.among == AMONG_SECRET_DATA ||
        (is_secret(parent, position) &&
         (text_is(child->string, "data") || text_is(child->string, "stringData"))))
        return AMONG_SECRET_DATA;
    if (meaning == NAME_CREDENTIAL)
        return AMONG_CREDENTIALS;
    // A parameter's own name is what makes the diff readable.
    if (text_is(child->string, "name") && !parent->string)
        return AMONG_PLAIN;
    if (position.in_parameters || holds_parameters(parent, child->string))
        return position.among == AMONG_CREDENTIALS ? AMONG_CREDENTIALS : AMONG_PARAMETERS;
    return meaning == NAME_REFERENCE || text_is(name, "key") ? AMONG_PLAIN : position.among;
}

static void mask_annotations(Masking *masking, cJSON *secret, const char *path)
{
    for (cJSON *annotation = json_first(secret, "metadata.annotations"); annotation && annotation->string;
         annotation = annotation->next) {
        const char *name = annotation->string;
        const bool sensitive =
            masking->annotations
                ? g_ptr_array_find_with_equal_func((GPtrArray *)masking->annotations, name, g_str_equal, NULL)
                : !g_str_has_prefix(name, "argocd.argoproj.io/");
        // Tools keep a copy of the whole object in an annotation.
        if (sensitive || text_is(name, LAST_APPLIED) || text_has(annotation->valuestring, "ata\""))
            hide(masking, annotation, arena_printf(masking->redaction.arena, "%s/%s", path, name));
    }
}

// Helm values come as YAML in a string. Their keys are worth showing, so they are masked as a tree.
static bool mask_values_text(Masking *masking, cJSON *text, Position position)
{
    Arena *arena = masking->redaction.arena;
    if (!position.in_parameters || !text_is(text->string, "values") || !cJSON_IsString(text))
        return false;
    cJSON *values = yaml_parse(arena, text->valuestring, strlen(text->valuestring), NULL);
    if (!values || !cJSON_IsObject(values))
        return false;
    mask_node(masking, values, position);
    text->valuestring = (char *)yaml_of(arena, values);
    return true;
}

static void mask_node(Masking *masking, cJSON *node, Position position)
{
    if (!cJSON_IsObject(node) && !cJSON_IsArray(node)) {
        if (!mask_values_text(masking, node, position))
            mask_scalar(masking, node, position);
        return;
    }
    if (is_secret(node, position)) {
        masking->redaction.held_secret = masking->redaction.held_anything = true;
        mask_annotations(masking, node, position.path);
    }
    const bool lists_secrets = text_is(json_member_text(node, "kind"), "SecretList");
    for (cJSON *child = node->child; child; child = child->next) {
        const char *step = text_or(name_of(node, child), text_or(json_member_text(child, "name"), ""));
        const Position inner = {
            .among = among_of(node, child, position),
            .path = masking->redaction.earlier
                        ? arena_printf(masking->redaction.arena, "%s/%s", position.path, step)
                        : "",
            .is_secret =
                cJSON_IsArray(node) ? position.is_secret : lists_secrets && text_is(child->string, "items"),
            .in_parameters = position.in_parameters || holds_parameters(node, child->string),
        };
        mask_node(masking, child, inner);
    }
}

void masking_apply(Masking *masking, cJSON *object)
{
    if (object)
        mask_node(masking, object, (Position){.path = ""});
}

void masking_apply_to_versions(Masking *masking, cJSON *before, cJSON *after)
{
    masking->redaction.earlier = arena_map(masking->redaction.arena);
    masking_apply(masking, before);
    masking->redaction.is_later = true;
    masking_apply(masking, after);
}
