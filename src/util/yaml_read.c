// Builds a cJSON tree from libyaml's events, within limits of size and depth.
#include "util/yaml_read.h"

#include "util/text.h"

#include <errno.h>
#include <stdio.h>
#include <yaml.h>

// It comes with text copied from a web page, looks like a space, and is a letter to YAML.
#define NO_BREAK_SPACE "\u00a0"

typedef struct {
    cJSON json;
    int line;
    const char *text;
    bool merged;  // it came by a merge key, and so may be overridden
    bool repeats; // its key is in its map twice
} YamlNode;

typedef struct {
    Arena *arena;
    yaml_parser_t parser;
    const char *input;
    size_t size;
    GHashTable *anchors;
    int nodes;
    GError **error;
} YamlReader;

// What an event says, kept after libyaml has freed it.
typedef struct {
    yaml_event_type_t type;
    int line;
    const char *anchor, *text;
    bool plain;
} YamlEvent;

int yaml_line(const cJSON *node)
{
    return ((const YamlNode *)node)->line;
}

const char *yaml_text(const cJSON *node)
{
    return node ? ((const YamlNode *)node)->text : NULL;
}

bool yaml_fail(GError **error, const cJSON *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "line %d: %s%s", yaml_line(node), cause,
                text_has(cause, NO_BREAK_SPACE) ? " (it has a no-break space)" : "");
}

bool yaml_check_keys(const cJSON *node, const char *const *known, GError **error)
{
    if (!node || cJSON_IsNull(node))
        return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)known);
    if (!cJSON_IsObject(node))
        return yaml_fail(error, node, "expected \"key: value\" lines with the keys %s", choices);
    JSON_EACH (member, node, "") {
        if (!g_strv_contains(known, member->string))
            return yaml_fail(error, member, "unknown key \"%s\"; the keys are %s", member->string, choices);
        if (((const YamlNode *)member)->repeats)
            return yaml_fail(error, member, "the key \"%s\" is there twice", member->string);
    }
    return true;
}

bool yaml_check_version(const cJSON *root, GError **error)
{
    const cJSON *version = json_member(root, "version");
    return !version || text_is(yaml_text(version), "1") ||
           yaml_fail(error, version, "this argotop reads only version 1 of the format");
}

static size_t line_at(const YamlReader *reader, const char *place)
{
    size_t line = 1;
    for (const char *byte = reader->input; byte < place; byte++)
        line += *byte == '\n';
    return line;
}

static bool fail_syntax(const YamlReader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_READER_ERROR)
        return fail(reader->error, "line %zu: %s; save the file as UTF-8",
                    line_at(reader, reader->input + parser->problem_offset), parser->problem);
    const size_t line = parser->problem_mark.line + 1;
    const char *no_break = memmem(reader->input, reader->size, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE));
    if (no_break && line_at(reader, no_break) <= line)
        return fail(reader->error, "line %zu: %s (line %zu has a no-break space)", line, parser->problem,
                    line_at(reader, no_break));
    const bool tab = text_has(parser->problem, "cannot start any token");
    return fail(reader->error, "line %zu: %s%s", line, parser->problem,
                tab ? " (a tab, or a value that needs quotes)" : "");
}

static bool next_event(YamlReader *reader, YamlEvent *event)
{
    yaml_event_t raw;
    if (!yaml_parser_parse(&reader->parser, &raw))
        return fail_syntax(reader);
    *event = (YamlEvent){.type = raw.type, .line = (int)raw.start_mark.line + 1};
    const yaml_char_t *anchor = NULL;
    if (raw.type == YAML_SCALAR_EVENT) {
        anchor = raw.data.scalar.anchor;
        event->text = arena_strdup(reader->arena, (const char *)raw.data.scalar.value);
        event->plain = raw.data.scalar.plain_implicit;
    } else if (raw.type == YAML_ALIAS_EVENT) {
        anchor = raw.data.alias.anchor;
    } else if (raw.type == YAML_SEQUENCE_START_EVENT) {
        anchor = raw.data.sequence_start.anchor;
    } else if (raw.type == YAML_MAPPING_START_EVENT) {
        anchor = raw.data.mapping_start.anchor;
    }
    event->anchor = arena_strdup(reader->arena, (const char *)anchor);
    yaml_event_delete(&raw);
    return true;
}

static bool spelled(const char *text, const char *a, const char *b, const char *c)
{
    return !g_ascii_strcasecmp(text, a) || !g_ascii_strcasecmp(text, b) || !g_ascii_strcasecmp(text, c);
}

static void set_scalar(YamlNode *node, const YamlEvent *event)
{
    if (event->plain && spelled(event->text, "", "~", "null"))
        return;
    node->text = event->text;
    if (event->plain && spelled(event->text, "true", "yes", "on")) {
        node->json.type = cJSON_True;
    } else if (event->plain && spelled(event->text, "false", "no", "off")) {
        node->json.type = cJSON_False;
    } else {
        node->json.type = cJSON_String;
        node->json.valuestring = (char *)event->text;
    }
}

// The copy shares its children with the original, so an alias costs one node however big its anchor is.
static YamlNode *copy_node(YamlReader *reader, const YamlNode *original)
{
    reader->nodes++;
    if (reader->nodes > YAML_NODE_LIMIT) {
        fail(reader->error, "line %d: more than %d values", original->line, YAML_NODE_LIMIT);
        return NULL;
    }
    YamlNode *node = ARENA_NEW(reader->arena, YamlNode, 1);
    *node = *original;
    node->json.next = node->json.prev = NULL;
    return node;
}

static void put_member(YamlNode *map, GHashTable *members, YamlNode *member)
{
    cJSON *earlier = g_hash_table_lookup(members, member->json.string);
    member->repeats = earlier && !((YamlNode *)earlier)->merged;
    if (earlier)
        cJSON_DetachItemViaPointer(&map->json, earlier);
    cJSON_AddItemToArray(&map->json, &member->json);
    g_hash_table_insert(members, member->json.string, member);
}

static bool merge_map(YamlReader *reader, YamlNode *map, GHashTable *members, const cJSON *source)
{
    JSON_EACH (member, cJSON_IsObject(source) ? source : NULL, "") {
        YamlNode *copy = copy_node(reader, (const YamlNode *)member);
        if (!copy)
            return false;
        copy->merged = true;
        if (!g_hash_table_contains(members, member->string))
            put_member(map, members, copy);
    }
    return true;
}

static YamlNode *read_node(YamlReader *reader, const YamlEvent *event, int depth);

static bool read_map(YamlReader *reader, YamlNode *map, int depth)
{
    g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
    for (YamlEvent key = {}, event = {}; next_event(reader, &key);) {
        if (key.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!key.text)
            return fail(reader->error, "line %d: a key must be plain text", key.line);
        YamlNode *value = next_event(reader, &event) ? read_node(reader, &event, depth + 1) : NULL;
        if (!value)
            return false;
        if (!key.plain || !text_is(key.text, "<<")) {
            value->json.string = (char *)key.text;
            value->line = key.line;
            put_member(map, members, value);
            continue;
        }
        const bool several = cJSON_IsArray(&value->json);
        for (const cJSON *source = several ? value->json.child : &value->json; source; source = source->next)
            if (!merge_map(reader, map, members, source))
                return false;
    }
    return false;
}

static bool read_list(YamlReader *reader, YamlNode *list, int depth)
{
    for (YamlEvent event = {}; next_event(reader, &event);) {
        if (event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        YamlNode *element = read_node(reader, &event, depth + 1);
        if (!element)
            return false;
        cJSON_AddItemToArray(&list->json, &element->json);
    }
    return false;
}

static YamlNode *read_node(YamlReader *reader, const YamlEvent *event, int depth)
{
    if (depth > YAML_DEPTH_LIMIT) {
        fail(reader->error, "line %d: nested deeper than %d levels", event->line, YAML_DEPTH_LIMIT);
        return NULL;
    }
    if (event->type == YAML_ALIAS_EVENT) {
        const YamlNode *anchored = g_hash_table_lookup(reader->anchors, event->anchor);
        if (!anchored)
            fail(reader->error, "line %d: no anchor is named \"%s\"", event->line, event->anchor);
        return anchored ? copy_node(reader, anchored) : NULL;
    }
    YamlNode *node = copy_node(reader, &(YamlNode){.json.type = cJSON_NULL, .line = event->line});
    if (!node)
        return NULL;
    bool complete = true;
    if (event->text) {
        set_scalar(node, event);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->json.type = cJSON_Array;
        complete = read_list(reader, node, depth);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        node->json.type = cJSON_Object;
        complete = read_map(reader, node, depth);
    }
    if (event->anchor)
        g_hash_table_insert(reader->anchors, (char *)event->anchor, node);
    return complete ? node : NULL;
}

cJSON *yaml_parse(Arena *arena, const char *text, size_t size, GError **error)
{
    YamlReader reader = {
        .arena = arena, .input = text, .size = size, .anchors = arena_map(arena), .error = error};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);
    YamlEvent event = {.type = YAML_STREAM_START_EVENT};
    bool readable = true;
    while (readable && (event.type == YAML_STREAM_START_EVENT || event.type == YAML_DOCUMENT_START_EVENT))
        readable = next_event(&reader, &event);
    YamlNode *root = readable ? read_node(&reader, &event, 0) : NULL;
    // A stray line after the first node shows only when the document's end is read.
    if (root && event.type != YAML_STREAM_END_EVENT && !next_event(&reader, &event))
        root = NULL;
    yaml_parser_delete(&reader.parser);
    return root ? &root->json : NULL;
}

cJSON *yaml_load(Arena *arena, const char *path, GError **error)
{
    g_autofree char *text = g_malloc(YAML_SIZE_LIMIT + 1);
    FILE *file = fopen(path, "re");
    const size_t size = file ? fread(text, 1, YAML_SIZE_LIMIT + 1, file) : 0;
    cJSON *root = NULL;
    if (!file || ferror(file))
        fail(error, "%s", g_strerror(errno));
    else if (size > YAML_SIZE_LIMIT)
        fail(error, "larger than %d MiB", YAML_SIZE_LIMIT / MIB);
    else
        root = yaml_parse(arena, text, size, error);
    if (file)
        fclose(file);
    if (!root)
        g_prefix_error(error, "%s: ", path);
    return root;
}
