// Docs on the canvas, with long lines wrapped between words.
#include "tui/canvas.h"

typedef struct {
    gunichar character;
    Role role;
} Glyph;

// No more of a line than one screen can hold.
static GArray *flatten(const Doc *doc, guint line, int most)
{
    GArray *glyphs = g_array_new(FALSE, FALSE, sizeof(Glyph));
    guint count;
    const Span *spans = doc_spans(doc, line, &count);
    for (guint i = 0; i < count; i++) {
        for (const char *text = spans[i].text; *text && (int)glyphs->len < most;) {
            const Glyph glyph = {.character = text_next(&text), .role = spans[i].role};
            g_array_append_val(glyphs, glyph);
        }
    }
    return glyphs;
}

static void mark_matches(GArray *glyphs, const char *search)
{
    for (guint start = 0; start < glyphs->len; start++) {
        guint end = start;
        const char *rest = search;
        for (; *rest && end < glyphs->len &&
               g_unichar_tolower(g_array_index(glyphs, Glyph, end).character) == g_utf8_get_char(rest);
             end++)
            rest = g_utf8_next_char(rest);
        for (guint i = start; !*rest && i < end; i++)
            g_array_index(glyphs, Glyph, i).role = ROLE_BADGE;
    }
}

// Where the row that starts at `start` ends: after a space if there is one in its second half.
static guint row_end(const GArray *glyphs, guint start, int width)
{
    guint end = start, after_space = 0;
    for (int used = 0; end < glyphs->len; end++) {
        const gunichar character = g_array_index(glyphs, Glyph, end).character;
        if (character == ' ' && 2 * used > width)
            after_space = end + 1;
        if ((used += text_char_width(character)) > width)
            return after_space ? after_space : MAX(end, start + 1);
    }
    return end;
}

// Returns the rows that the line takes. With `painting` false it only counts them.
static int flow_line(Rect area, const Doc *doc, guint line, const char *search, bool painting)
{
    const int hang = g_array_index(doc->lines, Line, line).hang;
    if (hang == NONE) {
        if (painting)
            pen_put_line(&(Pen){.x = area.x, .y = area.y, .end = area.x + area.width}, doc, line);
        return 1;
    }
    g_autoptr(GArray) glyphs = flatten(doc, line, area.width * area.height);
    if (search)
        mark_matches(glyphs, search);
    int row = 0;
    for (guint start = 0; start < glyphs->len && row < area.height; row++) {
        const int indent = row ? MIN(hang, area.width / 2) : 0;
        Pen pen = {.x = area.x + indent, .y = area.y + row, .end = area.x + area.width};
        const guint end = row_end(glyphs, start, area.width - indent);
        for (; painting && start < end; start++)
            pen_put_character(&pen, g_array_index(glyphs, Glyph, start).role,
                              g_array_index(glyphs, Glyph, start).character);
        start = end;
    }
    return MAX(row, 1);
}

guint canvas_doc(Rect area, const Doc *doc, guint top, const char *search)
{
    for (; top < doc->lines->len && area.height > 0; top++) {
        const int rows = flow_line(area, doc, top, search, true);
        area.y += rows;
        area.height -= rows;
    }
    return top;
}

int doc_height(const Doc *doc, int width, int most)
{
    int rows = 0;
    for (guint line = 0; line < doc->lines->len && rows <= most; line++)
        rows += flow_line((Rect){.x = 0, .y = 0, .width = width, .height = most + 1}, doc, line, NULL, false);
    return rows;
}

guint doc_last_top(const Doc *doc, Rect area)
{
    guint top = doc->lines->len;
    for (int rows = 0; top > 0; top--)
        if ((rows += flow_line((Rect){.x = 0, .y = 0, .width = area.width, .height = area.height + 1}, doc,
                               top - 1, NULL, false)) > area.height)
            break;
    return top && top == doc->lines->len ? top - 1 : top;
}
