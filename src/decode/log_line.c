// Reads the two formats of logrus, JSON and logfmt, into the same object.
#include "decode/log_line.h"

#include "util/text.h"

static cJSON *new_node(Arena *arena, int type)
{
    cJSON *node = ARENA_NEW(arena, cJSON, 1);
    node->type = type;
    return node;
}

static void add_text(Arena *arena, cJSON *object, const char *name, char *text)
{
    cJSON *member = new_node(arena, cJSON_String);
    member->valuestring = text;
    cJSON_AddItemToObjectCS(object, name, member);
}

// The number that so many hexadecimal digits spell, or -1 if they are not there.
static gint64 read_hex(const char *text, int digits)
{
    gint64 number = 0;
    for (int i = 0; i < digits; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return -1;
        number = number * 16 + g_ascii_xdigit_value(text[i]);
    }
    return number;
}

// Undoes one escape of Go's %q, from after its backslash, and returns where the text goes on.
static char *unescape(char *from, char **to)
{
    static const char LETTERS[] = "abfnrtv", MEANINGS[] = "\a\b\f\n\r\t\v";
    const int digits = *from == 'x' ? 2 : *from == 'u' ? 4 : *from == 'U' ? 8 : 0;
    const gint64 code = digits ? read_hex(from + 1, digits) : -1;
    if (code < 0) {
        const char *letter = strchr(LETTERS, *from);
        *(*to)++ = *(letter ? &MEANINGS[letter - LETTERS] : from);
        return from + 1;
    }
    if (*from == 'x' && code)
        *(*to)++ = (char)code;
    else
        *to += g_unichar_to_utf8(code && g_unichar_validate((gunichar)code) ? (gunichar)code : 0xFFFD, *to);
    return from + 1 + digits;
}

// Takes the value at the cursor, in place: no escape is shorter than what it stands for. A quote that never
// closes, as in a line that was cut, runs to the end.
static char *take_value(char **cursor)
{
    if (**cursor != '"')
        return strsep(cursor, " ");
    char *value = *cursor, *to = value, *from = value + 1;
    while (*from && *from != '"') {
        if (*from == '\\' && from[1])
            from = unescape(from + 1, &to);
        else
            *to++ = *from++;
    }
    *cursor = *from ? from + 1 : from;
    *to = '\0';
    return value;
}

// NULL unless the whole text is pairs, and has the level that logrus always writes.
static cJSON *parse_logfmt(Arena *arena, char *cursor)
{
    cJSON *fields = new_node(arena, cJSON_Object);
    while (cursor && *(cursor += strspn(cursor, " "))) {
        const char *name = cursor;
        cursor += strcspn(cursor, "= \"");
        if (*cursor != '=' || cursor == name)
            return NULL;
        *cursor++ = '\0';
        add_text(arena, fields, name, take_value(&cursor));
    }
    return json_has(fields, "level") ? fields : NULL;
}

cJSON *decode_log_line(Arena *arena, const char *line, size_t size)
{
    while (size && (line[size - 1] == '\n' || line[size - 1] == '\r'))
        size--;
    cJSON *fields = size && *line == '{' ? json_parse(arena, line, size)
                                         : parse_logfmt(arena, arena_strndup(arena, line, size));
    if (fields)
        return fields;
    fields = new_node(arena, cJSON_Object);
    add_text(arena, fields, "msg", arena_strndup(arena, line, size));
    return fields;
}

double log_line_number(const cJSON *line, const char *name)
{
    const cJSON *field = json_member(line, name);
    if (field && cJSON_IsNumber(field))
        return isfinite(field->valuedouble) ? field->valuedouble : NAN;
    return known_int(text_to_int(cJSON_GetStringValue(field)));
}
