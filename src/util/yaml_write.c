// Writes block-style YAML, with quotes where a scalar would be misread.
#include "util/yaml_write.h"

#include "util/text.h"

#include <yaml.h>

static int append(void *out, unsigned char *bytes, size_t size)
{
    g_string_append_len(out, (const char *)bytes, (gssize)size);
    return 1;
}

// Unquoted, would YAML 1.1 read this as a number, a date, a boolean or null?
static bool looks_typed(const char *text)
{
    static const char *const WORDS[] = {"",   "~",   "null", "y", "n",    "yes",  "no",    "true", "false",
                                        "on", "off", "<<",   "=", ".inf", ".nan", "-.inf", "+.inf"};
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        if (g_ascii_strcasecmp(text, WORDS[i]) == 0)
            return true;
    return strchr("+-.0123456789", *text) && !text[strspn(text, "+-.0123456789_: abcdefABCDEFxXoOtTZ")];
}

// libyaml would print these raw: characters that reorder a line or that it takes for line breaks.
static bool is_displayable(const char *text)
{
    for (const char *cursor = text; *cursor;) {
        const gunichar written = g_utf8_get_char(cursor);
        if (text_next(&cursor) != written && written != '\n')
            return false;
    }
    return true;
}

static void emit_scalar(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style)
{
    yaml_event_t event;
    yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, 1, 1, style);
    yaml_emitter_emit(emitter, &event);
}

static void emit_text(yaml_emitter_t *emitter, const char *raw)
{
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    const bool displayable = is_displayable(text);
    yaml_emitter_set_unicode(emitter, displayable);
    if (!displayable || looks_typed(text))
        emit_scalar(emitter, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    else
        emit_scalar(emitter, text, strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

static void emit_node(yaml_emitter_t *emitter, const cJSON *node)
{
    yaml_event_t event;
    if (cJSON_IsString(node)) {
        emit_text(emitter, node->valuestring);
        return;
    }
    const bool map = cJSON_IsObject(node);
    if (!map && !cJSON_IsArray(node)) {
        g_autofree char *literal = cJSON_PrintUnformatted(node);
        emit_scalar(emitter, text_or(literal, "null"), YAML_PLAIN_SCALAR_STYLE);
        return;
    }
    if (map)
        yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE);
    else
        yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE);
    yaml_emitter_emit(emitter, &event);
    JSON_EACH (child, node, "") {
        if (map)
            emit_text(emitter, child->string);
        emit_node(emitter, child);
    }
    if (map)
        yaml_mapping_end_event_initialize(&event);
    else
        yaml_sequence_end_event_initialize(&event);
    yaml_emitter_emit(emitter, &event);
}

void yaml_write(GString *out, const cJSON *node)
{
    yaml_emitter_t emitter;
    yaml_event_t event;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append, out);
    yaml_emitter_set_width(&emitter, -1);
    yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING);
    yaml_emitter_emit(&emitter, &event);
    yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1);
    yaml_emitter_emit(&emitter, &event);
    emit_node(&emitter, node);
    yaml_document_end_event_initialize(&event, 1);
    yaml_emitter_emit(&emitter, &event);
    yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
}

const char *yaml_of(Arena *arena, const cJSON *node)
{
    GString *yaml = arena_string(arena);
    if (node)
        yaml_write(yaml, node);
    return yaml->str;
}
