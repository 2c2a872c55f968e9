// Whether a status is a sound basis for a sync, and the nulls that it cannot show.
#include "actions/comparison.h"

#include "util/text.h"

static bool is_resolved(const char *revision)
{
    return !text_is_empty(revision) && !text_is(revision, "HEAD");
}

// A list of any other length would make the controller ignore all of its revisions.
static bool names_revisions(const cJSON *spec, const cJSON *sync)
{
    if (!spec_has_several_sources(spec))
        return is_resolved(json_text(sync, "revision"));
    JSON_EACH (revision, sync, "revisions")
        if (!is_resolved(json_text(revision, "")))
            return false;
    return json_count(sync, "revisions") == json_count(spec, "sources");
}

const char *comparison_failure(Arena *arena, const App *app, const cJSON *object)
{
    const cJSON *invalid = json_find(object, "status.conditions", "type", "InvalidSpecError");
    if (app->comparison_error)
        return app->error;
    if (invalid)
        return text_or(json_keep(arena, invalid, "message"), "InvalidSpecError");
    if (text_is(app->sync, "Synced") || text_is(app->sync, "OutOfSync"))
        return NULL;
    return text_or(app->error, "its sync status is unknown");
}

const char *comparison_refusal(Arena *arena, const App *app, const cJSON *object)
{
    const cJSON *spec = json_at(object, "spec"), *sync = json_at(object, "status.sync");
    const char *failure = comparison_failure(arena, app, object);
    if (failure)
        return arena_printf(arena, "it cannot be compared: %s", failure);
    if (!spec_is_compared(arena, object))
        return SPEC_CHANGED;
    return names_revisions(spec, sync) ? NULL : "its status does not name one revision for each source";
}

static bool has_null_member(const cJSON *node)
{
    JSON_EACH (member, node, "")
        if (cJSON_IsNull(member) ? cJSON_IsObject(node) : has_null_member(member))
            return true;
    return false;
}

bool spec_has_null_value(const cJSON *spec)
{
    return has_null_member(json_at(spec, spec_has_several_sources(spec) ? "sources" : "source"));
}

static void append_values(Arena *arena, GString *text, const cJSON *source)
{
    const cJSON *values = json_at(source, "helm.valuesObject");
    if (json_first(values, ""))
        g_string_append(text, json_print(arena, values));
}

const char *helm_values(Arena *arena, const cJSON *object)
{
    GString *text = arena_string(arena);
    append_values(arena, text, json_at(object, "spec.source"));
    JSON_EACH (source, object, "spec.sources")
        append_values(arena, text, source);
    return text->str;
}
