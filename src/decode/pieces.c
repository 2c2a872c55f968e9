// Follows the brackets outside strings, and at a cut closes them and opens them again for the next piece.
#include "decode/pieces.h"

#include "decode/inflater.h"

constexpr int STEP_SIZE = 32 * KIB;
constexpr int MOST_OBJECTS = 4;

struct Pieces {
    Inflater *inflater;
    size_t piece_size;
    double spare;
    GString *text;                      // of the next piece, and what has been read beyond it
    size_t scanned;                     // how much of that
    size_t member_at;                   // where the present member of the innermost object starts
    GString *opening;                   // what leads to the present place, such as {"a":{"b":[
    size_t opened_at[MOST_OBJECTS + 1]; // how long that was before each bracket
    int depth;
    int array_depth; // of the outermost array that is open; else 0
    bool in_string, escaped, drained, over;
};

Pieces *pieces_new(Arena *arena, const char *bytes, size_t size, size_t piece_size, double spare)
{
    Pieces *pieces = ARENA_NEW(arena, Pieces, 1);
    *pieces = (Pieces){.inflater = inflater_new(arena, arena_strndup(arena, bytes, size), size),
                       .piece_size = piece_size,
                       .spare = spare,
                       .text = arena_string(arena),
                       .opening = arena_string(arena)};
    return pieces;
}

static bool is_on_the_way(const Pieces *pieces)
{
    return !pieces->array_depth && pieces->depth >= 0 && pieces->depth <= MOST_OBJECTS;
}

static void open_bracket(Pieces *pieces, char bracket)
{
    if (is_on_the_way(pieces)) {
        pieces->opened_at[pieces->depth] = pieces->opening->len;
        g_string_append_len(pieces->opening, pieces->text->str + pieces->member_at,
                            (gssize)(pieces->scanned - pieces->member_at));
        pieces->member_at = pieces->scanned;
        pieces->array_depth = bracket == '[' ? pieces->depth + 1 : 0;
    }
    pieces->depth++;
}

static void close_bracket(Pieces *pieces)
{
    if (pieces->depth == pieces->array_depth)
        pieces->array_depth = 0;
    pieces->depth--;
    if (is_on_the_way(pieces)) {
        g_string_truncate(pieces->opening, pieces->opened_at[pieces->depth]);
        pieces->member_at = pieces->scanned;
    }
}

// True when it has just passed a comma to cut at.
static bool scan(Pieces *pieces)
{
    while (pieces->scanned < pieces->text->len) {
        const char byte = pieces->text->str[pieces->scanned++];
        if (pieces->in_string) {
            pieces->in_string = pieces->escaped || byte != '"';
            pieces->escaped = !pieces->escaped && byte == '\\';
        } else if (byte == '"') {
            pieces->in_string = true;
        } else if (byte == '{' || byte == '[') {
            open_bracket(pieces, byte);
        } else if (byte == '}' || byte == ']') {
            close_bracket(pieces);
        } else if (byte == ',' && !pieces->array_depth) {
            pieces->member_at = pieces->scanned;
        } else if (byte == ',' && pieces->depth == pieces->array_depth &&
                   pieces->scanned > pieces->piece_size) {
            return true;
        }
    }
    return false;
}

static RedisValue cut(Pieces *pieces, Arena *scratch)
{
    g_autoptr(GString) piece = g_string_new_len(pieces->text->str, (gssize)pieces->scanned - 1);
    g_string_append_c(piece, ']');
    for (int depth = 1; depth < pieces->array_depth; depth++)
        g_string_append_c(piece, '}');
    g_string_erase(pieces->text, 0, (gssize)pieces->scanned);
    g_string_prepend_len(pieces->text, pieces->opening->str, (gssize)pieces->opening->len);
    pieces->member_at = pieces->scanned = pieces->opening->len;
    return decode_value_text(scratch, piece, pieces->spare);
}

static RedisValue step(Pieces *pieces, Arena *scratch)
{
    if (!pieces->drained && pieces->scanned == pieces->text->len)
        pieces->drained = !inflater_read(pieces->inflater, pieces->text, STEP_SIZE);
    if (inflater_error(pieces->inflater))
        return (RedisValue){.error = inflater_error(pieces->inflater)};
    // Most values are short, and need not even be scanned.
    const bool is_last = pieces->drained && pieces->text->len <= pieces->piece_size;
    if (!is_last && scan(pieces))
        return cut(pieces, scratch);
    pieces->over = pieces->drained || !value_text_fits(pieces->text, pieces->spare);
    return pieces->over ? decode_value_text(scratch, pieces->text, pieces->spare) : (RedisValue){};
}

RedisValue pieces_next(Pieces *pieces, Arena *scratch)
{
    const RedisValue value = step(pieces, scratch);
    pieces->over |= value.error != NULL;
    return value;
}

bool pieces_are_over(const Pieces *pieces)
{
    return pieces->over;
}
