// Splices new values in where libyaml saw the old ones, and reads the result back to be sure.
#include "backend/live/auth/oidc_edit.h"

#include "util/text.h"
#include "util/yaml_read.h"

#include <yaml.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    size_t start, end; // bytes
    const char *text;
} Splice;

typedef struct {
    Arena *arena;
    const char *text;
    yaml_document_t document;
    GArray *splices;
} Editor;

const cJSON *oidc_edit_settings(Arena *arena, const char *text, const char *user)
{
    const cJSON *root = yaml_parse(arena, text, strlen(text), NULL);
    JSON_EACH (item, root, "users")
        if (text_is(text_or(yaml_text(json_at(item, "name")), ""), user))
            return json_at(item, "user.auth-provider.config");
    return NULL;
}

// libyaml counts characters, from behind a byte order mark.
static size_t offset_of(const Editor *editor, yaml_mark_t mark)
{
    const size_t skipped = g_str_has_prefix(editor->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return (size_t)(g_utf8_offset_to_pointer(editor->text + skipped, (glong)mark.index) - editor->text);
}

// Good in YAML and in JSON.
static const char *quote(Arena *arena, const char *text)
{
    g_autoptr(cJSON) node = cJSON_CreateString(text);
    return json_print(arena, node);
}

static bool is_scalar(Editor *editor, int index, const char *text)
{
    const yaml_node_t *node = yaml_document_get_node(&editor->document, index);
    return node->type == YAML_SCALAR_NODE && text_is((const char *)node->data.scalar.value, text);
}

static const yaml_node_pair_t *find_pair(Editor *editor, const yaml_node_t *map, const char *key)
{
    const yaml_node_pair_t *found = NULL;
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++)
        if (is_scalar(editor, pair->key, key))
            found = pair;
    return found;
}

static void replace_value(Editor *editor, const yaml_node_pair_t *pair, const char *value)
{
    if (is_scalar(editor, pair->value, value))
        return;
    const yaml_node_t *node = yaml_document_get_node(&editor->document, pair->value);
    Splice splice = {.start = offset_of(editor, node->start_mark), .end = offset_of(editor, node->end_mark)};
    // A block scalar ends behind its line break, and an empty value starts right at the colon.
    while (splice.end > splice.start && g_ascii_isspace(editor->text[splice.end - 1]))
        splice.end--;
    splice.text = arena_printf(editor->arena, "%s%s", splice.end == splice.start ? " " : "",
                               quote(editor->arena, value));
    g_array_append_val(editor->splices, splice);
}

static void insert_id_token(Editor *editor, const yaml_node_t *map, const yaml_node_pair_t *before,
                            const char *token)
{
    const yaml_mark_t mark = yaml_document_get_node(&editor->document, before->key)->start_mark;
    const char *value = quote(editor->arena, token);
    Splice splice = {.start = offset_of(editor, mark), .end = offset_of(editor, mark)};
    if (map->data.mapping.style == YAML_FLOW_MAPPING_STYLE)
        splice.text = arena_printf(editor->arena, "\"id-token\": %s, ", value);
    else
        splice.text = arena_printf(editor->arena, "id-token: %s%s%*s", value,
                                   text_has(editor->text, "\r\n") ? "\r\n" : "\n", (int)mark.column, "");
    g_array_append_val(editor->splices, splice);
}

static void plan(Editor *editor, const char *spent, OidcTokens tokens)
{
    for (const yaml_node_t *map = editor->document.nodes.start; map < editor->document.nodes.top; map++) {
        const yaml_node_pair_t *refresh =
            map->type == YAML_MAPPING_NODE ? find_pair(editor, map, "refresh-token") : NULL;
        if (!refresh || !is_scalar(editor, refresh->value, spent))
            continue;
        replace_value(editor, refresh, tokens.refresh);
        const yaml_node_pair_t *id = find_pair(editor, map, "id-token");
        if (id)
            replace_value(editor, id, tokens.id);
        else
            insert_id_token(editor, map, refresh, tokens.id);
    }
}

static int compare_splices(const void *a, const void *b)
{
    return compare_numbers((double)((const Splice *)a)->start, (double)((const Splice *)b)->start);
}

static const char *apply(const Editor *editor)
{
    GString *result = arena_string(editor->arena);
    size_t done = 0;
    g_array_sort(editor->splices, compare_splices);
    for (guint i = 0; i < editor->splices->len; i++) {
        const Splice *splice = &g_array_index(editor->splices, Splice, i);
        // An alias leads to a value a second time.
        if (splice->start < done)
            continue;
        g_string_append_len(result, editor->text + done, (gssize)(splice->start - done));
        g_string_append(result, splice->text);
        done = splice->end;
    }
    return g_string_append(result, editor->text + done)->str;
}

const char *oidc_edit(Arena *arena, const char *text, const char *user, OidcTokens tokens, GError **error)
{
    const char *spent = yaml_text(json_member(oidc_edit_settings(arena, text, user), "refresh-token"));
    Editor editor = {.arena = arena, .text = text, .splices = arena_array(arena, sizeof(Splice))};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (spent && g_utf8_validate(text, -1, NULL) && yaml_parser_load(&parser, &editor.document)) {
        plan(&editor, spent, tokens);
        yaml_document_delete(&editor.document);
    }
    yaml_parser_delete(&parser);

    const char *edited = apply(&editor);
    const cJSON *settings = oidc_edit_settings(arena, edited, user);
    if (text_is(text_or(yaml_text(json_member(settings, "id-token")), ""), tokens.id) &&
        text_is(yaml_text(json_member(settings, "refresh-token")), tokens.refresh))
        return edited;
    fail(error, "the tokens of \"%s\" are written in a form that cannot be edited; run kubectl once", user);
    return NULL;
}
