// Puts characters and frames on the curses screen.
#include "tui/canvas.h"

#include "tui/theme.h"

#include <curses.h>

typedef struct {
    attr_t attributes;
    short pair;
} Ink;

// curses has one screen, so there is one of each of these.
static Ink inks[FILL_COUNT][ROLE_COUNT];
static bool ascii_only;

void canvas_use_ascii(bool ascii)
{
    ascii_only = ascii;
}

static bool terminal_can_show(const Theme *theme)
{
    // A direct-colour terminal numbers all but the first 8 colours differently.
    const int colours = COLORS > 256 ? 8 : COLORS;
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (MAX(theme->styles[role].foreground, theme->styles[role].background) >= MAX(colours, 16))
            return false;
    return true;
}

static Ink mix_ink(Style style, Style plain, short pair)
{
    const int colours = COLORS > 256 ? 8 : MAX(COLORS, 8);
    const int foreground = style.foreground == COLOUR_DEFAULT ? plain.foreground : style.foreground;
    const int background = style.background == COLOUR_DEFAULT ? plain.background : style.background;
    const bool coloured =
        has_colors() && init_pair(pair, (short)(foreground % colours), (short)(background % colours)) == OK;
    return (Ink){.attributes = (style.bold ? A_BOLD : 0) | (style.dim ? A_DIM : 0) |
                               (style.reverse ? A_REVERSE : 0) | (style.underline ? A_UNDERLINE : 0),
                 .pair = (short)(coloured ? pair : 0)};
}

bool theme_apply(const Theme *theme)
{
    start_color();
    use_default_colors();
    Theme fallback;
    const bool fits = terminal_can_show(theme) || !theme_load(&fallback, "default", NULL);
    const Style *styles = fits ? theme->styles : fallback.styles, selected = styles[ROLE_SELECTED];
    for (Role role = 0; role < ROLE_COUNT; role++) {
        // Where the selection is only a background, a row keeps its colours on it.
        Style on_selected = selected.background != COLOUR_DEFAULT && selected.foreground == COLOUR_DEFAULT
                                ? styles[role]
                                : selected;
        on_selected.background = selected.background;
        on_selected.dim = false;
        Ink ink = inks[FILL_NONE][role] = mix_ink(styles[role], styles[ROLE_PLAIN], (short)(1 + role));
        // Terminals disagree on what reversed bold or dim text looks like.
        ink.attributes = A_REVERSE;
        inks[FILL_SOLID][role] = ink;
        ink.attributes |= A_UNDERLINE;
        inks[FILL_RULED][role] = ink;
        inks[FILL_SELECTED][role] = mix_ink(on_selected, styles[ROLE_PLAIN], (short)(1 + ROLE_COUNT + role));
    }
    bkgdset(' ' | (chtype)COLOR_PAIR(inks[FILL_NONE][ROLE_PLAIN].pair));
    clearok(curscr, TRUE);
    return fits;
}

void canvas_begin(void)
{
    erase();
}

void canvas_end(void)
{
    refresh();
}

static void dip(const Pen *pen, Role role)
{
    const Ink ink = inks[pen->selected ? FILL_SELECTED : FILL_NONE][role];
    attr_set(ink.attributes, ink.pair, NULL);
}

static int width_of(gunichar character)
{
    return ascii_only ? 1 : text_char_width(character);
}

static void put(Pen *pen, gunichar character)
{
    const int width = width_of(character);
    if (pen->x + width > pen->end)
        return;
    if (character < 0x80 || ascii_only)
        mvaddch(pen->y, pen->x, (chtype)glyph_ascii(character));
    else
        mvaddnwstr(pen->y, pen->x, &(wchar_t){(wchar_t)character}, 1);
    pen->x += width;
}

void pen_put_character(Pen *pen, Role role, gunichar character)
{
    dip(pen, role);
    put(pen, character);
}

void pen_put(Pen *pen, Role role, const char *text)
{
    dip(pen, role);
    while (*text && pen->x < pen->end) {
        const gunichar character = text_next(&text);
        if (pen->x + width_of(character) + (*text != '\0') > pen->end) {
            put(pen, 0x2026);
            pen_fill(pen, role, ' ', pen->end);
        } else {
            put(pen, character);
        }
    }
}

void pen_fill(Pen *pen, Role role, gunichar character, int end)
{
    // The screen starts out blank.
    if (character == ' ' && !pen->selected && role == ROLE_PLAIN)
        pen->x = MAX(pen->x, MIN(end, pen->end));
    dip(pen, role);
    while (pen->x < MIN(end, pen->end))
        put(pen, character);
}

void canvas_picture(int left, int top, const Picture *picture)
{
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            const Spot *spot = picture_at(picture, x, y);
            if (!spot->character)
                continue;
            const Ink ink = inks[spot->brush.fill][spot->brush.role];
            attr_set(ink.attributes, ink.pair, NULL);
            put(&(Pen){.x = left + x, .y = top + y, .end = left + picture->width}, spot->character);
        }
    }
}

void pen_put_line(Pen *pen, const Doc *doc, guint line)
{
    guint count;
    const Span *spans = doc_spans(doc, line, &count);
    for (guint i = 0; i < count; i++)
        pen_put(pen, spans[i].role, spans[i].text);
}

int doc_line_width(const Doc *doc, guint line)
{
    guint count;
    const Span *spans = doc_spans(doc, line, &count);
    int width = 0;
    for (guint i = 0; i < count; i++)
        width += text_width(spans[i].text);
    return width;
}

Rect frame_inside(Rect area)
{
    return (Rect){
        .x = area.x + 2, .y = area.y + 1, .width = MAX(area.width - 4, 0), .height = MAX(area.height - 2, 0)};
}

Pen canvas_frame(Rect area, Role role)
{
    static const gunichar EDGES[3][3] = {{U'╭', U'─', U'╮'}, {U'│', U' ', U'│'}, {U'╰', U'─', U'╯'}};
    for (int row = 0; row < area.height; row++) {
        const gunichar *edge = EDGES[row == 0 ? 0 : row + 1 < area.height ? 1 : 2];
        Pen pen = {.x = area.x, .y = area.y + row, .end = area.x + area.width};
        pen_put_character(&pen, role, edge[0]);
        pen_fill(&pen, edge[1] == ' ' ? ROLE_PLAIN : role, edge[1], pen.end - 1);
        pen_put_character(&pen, role, edge[2]);
    }
    return (Pen){.x = area.x + 1, .y = area.y, .end = area.x + area.width - 1};
}
