// Holds the spec against status.sync.comparedTo, which has been through Go's types and a merge patch.
#include "decode/spec.h"

#include "util/text.h"

bool spec_has_several_sources(const cJSON *spec)
{
    return !json_has(spec, "sourceHydrator") && json_first(spec, "sources");
}

static void add_text(cJSON *object, const char *name, const char *text)
{
    if (!text_is_empty(text))
        cJSON_AddStringToObject(object, name, text);
}

const cJSON *spec_only_source(Arena *arena, const cJSON *spec)
{
    const cJSON *hydrator = json_at(spec, "sourceHydrator");
    if (!json_has(hydrator, ""))
        return json_at(spec, "source");
    cJSON *source = arena_own(arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete);
    add_text(source, "repoURL",
             text_or(json_text(hydrator, "syncSource.repoURL"), json_text(hydrator, "drySource.repoURL")));
    add_text(source, "path", json_text(hydrator, "syncSource.path"));
    add_text(source, "targetRevision", json_text(hydrator, "syncSource.targetBranch"));
    return source;
}

static bool holds_values(const cJSON *member)
{
    return member && text_is(member->string, "valuesObject") && member->child;
}

// Go leaves zero values out when it writes an object, though a user may have written them.
static bool is_zero(const cJSON *node)
{
    if (!node || cJSON_IsNull(node) || cJSON_IsFalse(node))
        return true;
    if (holds_values(node))
        return false;
    if (!cJSON_IsObject(node))
        return cJSON_IsArray(node) ? !node->child
                                   : text_is(json_text(node, ""), "") || json_number(node, "") == 0;
    JSON_EACH (member, node, "")
        if (!is_zero(member))
            return false;
    return true;
}

static double number_of(const cJSON *node)
{
    return cJSON_IsRaw(node) ? g_ascii_strtod(node->valuestring, NULL) : json_number(node, "");
}

// Helm's values are `free_form`: there 0, false and "" count. Their nulls are lost on the way to the status,
// and their numbers may be rounded to doubles.
static bool equivalent(const cJSON *a, const cJSON *b, bool free_form)
{
    free_form |= holds_values(a) || holds_values(b);
    if (free_form ? !json_has(a, "") && !json_has(b, "") : is_zero(a) && is_zero(b))
        return true;
    if (!a || !b)
        return false;
    if (cJSON_IsArray(a) && cJSON_IsArray(b)) {
        for (a = a->child, b = b->child; a && b && equivalent(a, b, free_form); a = a->next)
            b = b->next;
        return !a && !b;
    }
    if (!cJSON_IsObject(a) || !cJSON_IsObject(b))
        return isnan(number_of(a)) ? cJSON_Compare(a, b, true) : number_of(a) == number_of(b);
    JSON_EACH (member, a, "")
        if (!equivalent(member, json_member(b, member->string), free_form))
            return false;
    JSON_EACH (member, b, "")
        if (!json_member(a, member->string) && !equivalent(NULL, member, free_form))
            return false;
    return true;
}

static bool agree_on(const cJSON *spec, const cJSON *compared, const char *path)
{
    return equivalent(json_at(spec, path), json_at(compared, path), false);
}

bool spec_is_compared(Arena *arena, const cJSON *app)
{
    const cJSON *spec = json_at(app, "spec"), *compared = json_at(app, "status.sync.comparedTo");
    const bool by_name = !text_is_empty(json_text(spec, "destination.name"));
    const bool same_sources = spec_has_several_sources(spec) ? agree_on(spec, compared, "sources")
                                                             : equivalent(spec_only_source(arena, spec),
                                                                          json_at(compared, "source"), false);
    return same_sources && agree_on(spec, compared, by_name ? "destination.name" : "destination.server") &&
           agree_on(spec, compared, "destination.namespace");
}
