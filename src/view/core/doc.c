// Builds lines from spans.
#include "view/core/doc.h"

#include "util/text.h"

constexpr int LABEL_WIDTH = 14;

Doc *doc_new(Arena *arena)
{
    Doc *doc = ARENA_NEW(arena, Doc, 1);
    *doc = (Doc){.arena = arena,
                 .spans = arena_array(arena, sizeof(Span)),
                 .lines = arena_array(arena, sizeof(Line)),
                 .deadline = NO_DEADLINE};
    return doc;
}

void doc_put(Doc *doc, Role role, const char *text)
{
    const Span span = {.role = role, .text = text};
    g_array_append_val(doc->spans, span);
}

void doc_add(Doc *doc, Role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    doc_put(doc, role, arena_vprintf(doc->arena, format, arguments));
    va_end(arguments);
}

void doc_end(Doc *doc, int hang)
{
    const Line line = {
        .first_span = doc->open_span, .span_count = doc->spans->len - doc->open_span, .hang = hang};
    g_array_append_val(doc->lines, line);
    doc->open_span = doc->spans->len;
}

void doc_line(Doc *doc, Role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    doc_put(doc, role, arena_vprintf(doc->arena, format, arguments));
    va_end(arguments);
    doc_end(doc, 2);
}

void doc_heading(Doc *doc, const char *title)
{
    if (doc->lines->len)
        doc_end(doc, 0);
    doc_line(doc, ROLE_TITLE, "%s", title);
}

void doc_field(Doc *doc, const char *label, Role role, const char *value)
{
    if (!value)
        return;
    doc_add(doc, ROLE_DIM, "%-*s ", LABEL_WIDTH - 1, label);
    doc_add(doc, role, "%s", value);
    doc_end(doc, LABEL_WIDTH);
}

void doc_code(Doc *doc, const char *text)
{
    for (char *rest = arena_strdup(doc->arena, text); rest && *rest;) {
        char *line = strsep(&rest, "\n");
        const size_t indent = strspn(line, " -");
        const size_t key_end = indent + strcspn(line + indent, ": '\"");
        if (line[indent] == '#') {
            doc_put(doc, ROLE_DIM, line);
        } else if (line[key_end] == ':' && (line[key_end + 1] == ' ' || !line[key_end + 1])) {
            doc_put(doc, ROLE_ACCENT, arena_strndup(doc->arena, line, key_end));
            doc_put(doc, ROLE_PLAIN, line + key_end);
        } else {
            doc_put(doc, ROLE_PLAIN, line);
        }
        doc_end(doc, (int)MIN(indent, 20) + 2);
    }
}

const void *doc_next_item(Doc *doc, const GPtrArray *items)
{
    doc->unfinished = doc->items_written < items->len;
    return doc->unfinished && !deadline_passed(doc->deadline) ? items->pdata[doc->items_written++] : NULL;
}

const Span *doc_spans(const Doc *doc, guint line, guint *count)
{
    const Line *found = &g_array_index(doc->lines, Line, line);
    *count = found->span_count;
    return *count ? &g_array_index(doc->spans, Span, found->first_span) : NULL;
}

void doc_append_line(GString *out, const Doc *doc, guint line)
{
    guint count;
    const Span *spans = doc_spans(doc, line, &count);
    for (guint i = 0; i < count; i++)
        text_append_safe(out, spans[i].text);
}

const char *doc_text(Arena *arena, const Doc *doc)
{
    GString *text = arena_string(arena);
    for (guint line = 0; line < doc->lines->len; line++) {
        doc_append_line(text, doc, line);
        g_string_append_c(text, '\n');
    }
    return text->str;
}
