// Draws the map's lanes and blocks. What is there is solid, and what is not, or may not be, is an outline.
#include "util/text.h"
#include "view/core/map.h"

// A part of a name that is shorter than this tells nothing.
constexpr int SHORTEST_PART = 3;

typedef struct {
    const char *sign, *meaning;
    Role role;
    bool solid;
    bool lane_has_sign; // so its blocks do not repeat it
} Look;

static const Look LOOKS[TILE_TYPE_COUNT] = {
    [BLOCK_OWNED] = {.sign = "", .meaning = "", .role = ROLE_ACCENT, .solid = true},
    [BLOCK_MISPLACED] = {.sign = "▲", .meaning = "misplaced", .role = ROLE_WARNING, .solid = true},
    [BLOCK_SHARED] = {.sign = "&", .meaning = "several owners", .role = ROLE_BAD, .solid = true},
    [BLOCK_ORPHANED] =
        {.sign = "✖", .meaning = "no controller", .role = ROLE_BAD, .solid = true, .lane_has_sign = true},
    [BLOCK_WAITING] =
        {.sign = "○", .meaning = "between pods", .role = ROLE_WARNING, .solid = true, .lane_has_sign = true},
    [BLOCK_LEAVING] = {.sign = "◀", .meaning = "leaves", .role = ROLE_WARNING, .solid = true},
    [BLOCK_ARRIVED] = {.sign = "▶", .meaning = "arrived", .role = ROLE_ADDED, .solid = true},
    [BLOCK_EXPECTED] = {.sign = "▷", .meaning = "is due", .role = ROLE_PREDICTED},
    [BLOCK_PREDICTED] = {.sign = "~", .meaning = "predicted", .role = ROLE_PREDICTED},
    [BLOCK_UNKNOWN] = {.sign = "?", .meaning = "unknown", .role = ROLE_WARNING},
    [BLOCK_WOULD_STRAND] = {.sign = "✖",
                            .meaning = "would have no controller",
                            .role = ROLE_BAD,
                            .lane_has_sign = true},
    [BLOCK_IDLE] = {.sign = "", .meaning = "", .role = ROLE_DIM},
    [BLOCK_WOULD_ARRIVE] = {.sign = "▶", .meaning = "would arrive", .role = ROLE_SIMULATED, .solid = true},
    [BLOCK_WOULD_LEAVE] = {.sign = "◁", .meaning = "would leave", .role = ROLE_DIM},
};

static const Look SELECTED = {.sign = "»", .role = ROLE_PLAIN, .solid = true};

Span block_meaning(TileType type)
{
    return (Span){.role = LOOKS[type].role, .text = LOOKS[type].meaning};
}

static TileType type_of(const GPtrArray *tiles, const bool *arrived, guint index)
{
    const TileType type = ((const Tile *)tiles->pdata[index])->type;
    return type == BLOCK_OWNED && arrived && arrived[index] ? BLOCK_ARRIVED : type;
}

void map_legend(const GPtrArray *tiles, const bool *arrived, Doc *doc)
{
    bool used[TILE_TYPE_COUNT] = {};
    for (guint i = 0; i < tiles->len; i++)
        used[type_of(tiles, arrived, i)] = true;
    for (TileType type = BLOCK_OWNED; type < TILE_TYPE_COUNT; type++)
        if (used[type] && *LOOKS[type].sign)
            doc_add(doc, LOOKS[type].role, " %s %s ", LOOKS[type].sign, LOOKS[type].meaning);
}

static bool can_break_at(const char *rest)
{
    return (rest[-1] == '-' || rest[-1] == '.') && strlen(rest) >= SHORTEST_PART;
}

// Puts as much of a name on one row as ends at a hyphen and fits. Returns the rest; NULL if none fits.
static const char *first_line(Arena *arena, const char *name, int width, const char **line)
{
    for (const char *end = name + strlen(name); end > name; end--) {
        if (*end && !can_break_at(end))
            continue;
        *line = arena_strndup(arena, name, (size_t)(end - name));
        if (text_width(*line) <= width)
            return end;
    }
    return NULL;
}

// "p…eu-2" for prod-eu-2: as many whole words of its end as fit. "" if none does.
static const char *abbreviate(Arena *arena, const char *name, int width)
{
    for (const char *tail = name + 1; *name && *tail && g_str_is_ascii(name); tail++) {
        const int head = width - 1 - (int)strlen(tail);
        if (head > 0 && can_break_at(tail))
            return arena_printf(arena, "%.*s…%s", head, name, tail);
    }
    return width >= 3 * SHORTEST_PART ? fit_name(arena, name, width) : "";
}

// The name, on as many rows as there are, and then the figure if there is room.
static GPtrArray *label_lines(Arena *arena, const Tile *tile, const char *sign, int width, int rows)
{
    GPtrArray *lines = arena_list(arena);
    const char *rest = arena_printf(arena, "%s%s", sign, tile->name), *line = NULL;
    while (rest && *rest && (int)lines->len < rows && (rest = first_line(arena, rest, width, &line)))
        g_ptr_array_add(lines, (char *)line);
    if (!rest || *rest || !lines->len) {
        g_ptr_array_set_size(lines, 0);
        g_ptr_array_add(lines, arena_printf(arena, "%s%s", sign,
                                            abbreviate(arena, tile->name, width - text_width(sign))));
    }
    const char *first = lines->pdata[0];
    const int spare = width - text_width(first) - text_width(tile->figure);
    if ((int)lines->len < rows && text_width(tile->figure) <= width)
        g_ptr_array_add(lines, (char *)tile->figure);
    else if (rows == 1 && spare >= !text_is(first, sign))
        lines->pdata[0] =
            arena_printf(arena, "%s%*s%s", first, text_is(first, sign) ? 0 : spare, "", tile->figure);
    return lines;
}

static void draw_label(Arena *arena, const Tile *tile, const char *sign, Rect room, Brush brush,
                       Picture *picture)
{
    const int pad = room.width >= text_width(sign) + text_width(tile->name) + 2;
    const GPtrArray *lines = label_lines(arena, tile, sign, room.width - 2 * pad, room.height);
    for (guint i = 0; i < lines->len; i++)
        picture_text(picture, room.x + pad, room.y + (int)i, room.width - pad, brush, lines->pdata[i]);
}

static const char *sign_of(Look look)
{
    return look.lane_has_sign ? "" : look.sign;
}

static Rect part_of(Rect place, int x, int y, int width, int height)
{
    return (Rect){.x = place.x + x, .y = place.y + y, .width = width, .height = height};
}

// It ends half a column early, and its foot is half a row, so that neighbours stay apart.
static void draw_solid(Arena *arena, const Tile *tile, Look look, Rect place, bool has_foot, Picture *picture)
{
    const Brush edge = brush_of(look.role),
                body = {.role = look.role, .fill = has_foot ? FILL_SOLID : FILL_RULED};
    const int inside = place.width - 1;
    picture_fill(picture, place, body, ' ');
    picture_fill(picture, part_of(place, inside, 0, 1, place.height), edge, U'▌');
    picture_fill(picture, part_of(place, 0, place.height, inside, has_foot), edge, U'▀');
    picture_fill(picture, part_of(place, inside, place.height, 1, has_foot), edge, U'▘');
    if (inside)
        draw_label(arena, tile, sign_of(look), part_of(place, 0, 0, inside, place.height), body, picture);
    else
        picture_text(picture, place.x, place.y, 1, edge, text_or(sign_of(look), has_foot ? "" : "■"));
}

// Its label starts on its upper edge. Without a foot, that edge is all there is.
static void draw_outline(Arena *arena, const Tile *tile, Look look, Rect place, bool has_foot,
                         Picture *picture)
{
    const Brush brush = brush_of(look.role);
    const int last = place.width - 1;
    if (!has_foot || place.width < 3) {
        picture_fill(picture, part_of(place, 0, 0, MAX(last, 1), 1), brush, last ? U'┄' : U'·');
        draw_label(arena, tile, sign_of(look), part_of(place, 0, 0, MAX(last, 1), 1), brush, picture);
        return;
    }
    for (int y = 0; y <= place.height; y++) {
        const gunichar *edges = y == 0 ? U"╭┄╮" : y < place.height ? U"┆ ┆" : U"╰┄╯";
        for (int x = 0; x <= last; x++)
            picture_put(picture, place.x + x, place.y + y, brush, edges[(x > 0) + (x == last)]);
    }
    draw_label(arena, tile, sign_of(look), part_of(place, 1, 0, last - 1, place.height), brush, picture);
}

static void draw_lane(const MapLayout *layout, const Tile *lane, Rect place, bool selected, int blocks_end,
                      Picture *picture)
{
    const Fill fill = selected ? FILL_SELECTED : FILL_NONE;
    const Role role = lane->state.role;
    const int head = map_head_width(layout, lane);
    const int track_end = place.x + layout->head_width + 1 + layout->track_width, end = place.x + place.width;
    picture_fill(picture, (Rect){.x = place.x, .y = place.y, .width = head, .height = 1},
                 (Brush){.role = ROLE_PLAIN, .fill = fill}, ' ');
    picture_text(picture, place.x + layout->number_width - text_width(lane->number), place.y,
                 layout->number_width, (Brush){.role = ROLE_TITLE, .fill = fill}, lane->number);
    const int sign = place.x + layout->number_width + 1;
    picture_put(picture, sign, place.y, (Brush){.role = role, .fill = fill},
                g_utf8_get_char(text_or(role_mark(role), "○")));
    picture_text(picture, sign + 2, place.y, head - layout->number_width - 3,
                 (Brush){.role = role == ROLE_GOOD ? ROLE_PLAIN : role, .fill = fill}, lane->name);
    picture_text(picture, track_end + 1 + layout->figure_width - text_width(lane->figure), place.y,
                 layout->figure_width, brush_of(role == ROLE_GOOD ? ROLE_PLAIN : role), lane->figure);

    // Without a column for notes, only what is out of the ordinary is said, where the blocks leave room.
    const char *note = text_or(lane->state.text, "");
    const Brush brush = brush_of(role == ROLE_GOOD ? ROLE_DIM : role);
    const int start = MAX(blocks_end + 1, place.x + head + 2);
    if (layout->note_width && lane->type == TILE_LANE)
        picture_text(picture, end - layout->note_width, place.y, layout->note_width, brush, note);
    else if (role != ROLE_GOOD && (start + text_width(note) <= track_end || blocks_end == NONE))
        picture_text(picture, start, place.y, (*lane->figure ? track_end : end) - start, brush, note);
}

// Blocks that share a column, or cross on their way, hide those of a lower layer.
static int layer_of(const Tile *tile, const MapScene *scene, bool travelling)
{
    if (tile == scene->selected)
        return 4;
    if (travelling || (scene->matching && g_hash_table_contains(scene->matching, tile)))
        return 3;
    return !LOOKS[tile->type].solid ? 0 : tile->type == BLOCK_OWNED ? 1 : 2;
}

void map_draw(Arena *arena, const GPtrArray *tiles, const MapLayout *layout, MapScene scene, Picture *picture)
{
    constexpr int LAYERS = 5;
    for (int layer = 0; layer < LAYERS; layer++) {
        for (guint i = 0; i < tiles->len; i++) {
            const Tile *tile = tiles->pdata[i];
            const Rect place = scene.places ? scene.places[i] : layout->places[i];
            if (tile_is_lane(tile) || place.y < 0 || place.y >= picture->height ||
                layer_of(tile, &scene, place.y != layout->places[i].y) != layer)
                continue;
            const bool faded = scene.matching && !g_hash_table_contains(scene.matching, tile);
            const Look look = tile == scene.selected
                                  ? SELECTED
                                  : LOOKS[faded ? BLOCK_IDLE : type_of(tiles, scene.arrived, i)];
            (look.solid ? draw_solid : draw_outline)(arena, tile, look, place, layout->pitch > 1, picture);
        }
    }
    int blocks_end = NONE;
    for (guint i = tiles->len; i-- > 0;) {
        const Tile *tile = tiles->pdata[i];
        const Rect place = layout->places[i];
        if (tile_is_lane(tile))
            draw_lane(layout, tile, place, tile == scene.selected, blocks_end, picture);
        blocks_end = tile_is_lane(tile) ? NONE : MAX(blocks_end, place.x + place.width);
    }
}
