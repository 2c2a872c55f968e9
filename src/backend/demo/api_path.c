// Takes a request's path apart, and matches its selectors.
#include "backend/demo/api_path.h"

#include "util/text.h"

static char **read_terms(Arena *arena, const ApiPath *path, const char *name)
{
    return arena_own(arena, g_strsplit(text_or(api_path_parameter(path, name), ""), ",", -1),
                     (GDestroyNotify)g_strfreev);
}

// /api/v1 or /apis/GROUP/VERSION, then [/namespaces/NAME][/PLURAL[/NAME[/SUBRESOURCE]]].
static void read_words(Arena *arena, ApiPath *path, char *rest)
{
    strsep(&rest, "/");
    const char *root = strsep(&rest, "/"), *first = strsep(&rest, "/");
    if (text_is(root, "api"))
        path->api_version = first;
    else if (text_is(root, "apis") && rest)
        path->api_version = arena_printf(arena, "%s/%s", first, strsep(&rest, "/"));
    path->plural = strsep(&rest, "/");
    if (text_is(path->plural, "namespaces") && rest && strchr(rest, '/')) {
        path->namespace = strsep(&rest, "/");
        path->plural = strsep(&rest, "/");
    }
    path->name = strsep(&rest, "/");
    path->subresource = rest;
}

const ApiPath *api_path_read(Arena *arena, const char *text)
{
    ApiPath *path = ARENA_NEW(arena, ApiPath, 1);
    char *query = arena_strdup(arena, text);
    read_words(arena, path, strsep(&query, "?"));
    while (path->type < TYPE_COUNT && !(text_is(TYPE_NAMES[path->type].api_version, path->api_version) &&
                                        text_is(TYPE_NAMES[path->type].plural, path->plural)))
        path->type++;
    path->parameters = g_uri_parse_params(text_or(query, ""), -1, "&", G_URI_PARAMS_NONE, NULL);
    if (!path->parameters)
        return NULL;
    arena_own(arena, path->parameters, (GDestroyNotify)g_hash_table_unref);
    path->labels = read_terms(arena, path, "labelSelector");
    path->fields = read_terms(arena, path, "fieldSelector");
    return path;
}

static bool has_label(const char *labels, const char *term)
{
    for (const char *at = labels; at && (at = strstr(at, term)); at++)
        if ((at == labels || at[-1] == ',') && strchr(",", at[strlen(term)]))
            return true;
    return false;
}

static bool is_about(const char *term, const char *name)
{
    return g_str_has_prefix(term, name) && strcspn(term, "!=") == strlen(name);
}

static bool has_field(const char *const *fields, const char *term)
{
    while (*fields && !is_about(term, *fields))
        fields += 2;
    const char *value = *fields ? fields[1] : NULL;
    return strchr(term, '=') && text_is(value, strrchr(term, '=') + 1) != text_has(term, "!=");
}

bool api_path_selects(const ApiPath *path, const char *labels, const char *const *fields)
{
    bool selected = true;
    for (char **term = path->labels; selected && *term; term++)
        selected = has_label(labels, *term);
    for (char **term = path->fields; selected && *term; term++)
        selected = has_field(fields, *term);
    return selected;
}

const char *api_path_field(const ApiPath *path, const char *name)
{
    for (char **term = path->fields; *term; term++)
        if (is_about(*term, name) && (*term)[strlen(name)] == '=')
            return strrchr(*term, '=') + 1;
    return NULL;
}

double api_path_deadline(const ApiPath *path, double now)
{
    const int seconds = text_to_int(api_path_parameter(path, "timeoutSeconds"));
    return seconds > 0 ? now + seconds : (double)INFINITY;
}
