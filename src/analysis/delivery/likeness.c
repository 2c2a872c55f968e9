// Cuts a message into pieces, and tells those that vary from app to app from those that do not.
#include "analysis/delivery/likeness.h"

#include "util/fnv.h"
#include "util/text.h"

typedef struct {
    size_t size;
    bool varies;
} Piece;

static bool is_in_word(char letter)
{
    return g_ascii_isalnum(letter) || letter == '-' || (letter & 0x80);
}

// The size of `name` if the text starts with it, and it does not end within a word; else 0.
static size_t starts_with(const char *text, const char *name)
{
    const size_t size = name && *text == *name ? strlen(name) : 0;
    return size && strncmp(text, name, size) == 0 && !is_in_word(text[size]) ? size : 0;
}

static Piece next_piece(const char *text, const App *app)
{
    if (!is_in_word(*text))
        return (Piece){.size = 1};
    const size_t own = MAX(starts_with(text, app->repo), MAX(starts_with(text, app->record.name),
                                                             starts_with(text, app->target_namespace)));
    if (own)
        return (Piece){.size = own, .varies = true};
    Piece word = {.size = 0};
    for (; is_in_word(text[word.size]); word.size++)
        word.varies |= g_ascii_isdigit(text[word.size]);
    // As in "web-config", for the app "web".
    word.varies |= memmem(text, word.size, app->record.name, strlen(app->record.name)) == text &&
                   text[strlen(app->record.name)] == '-';
    return word;
}

uint32_t likeness_of(const char *message, const FleetApp *app)
{
    // Two clusters that fail in the same words are two causes.
    const char *server = app->cluster ? app->cluster->server : app->app->server;
    uint64_t hash = !text_is_empty(server) && text_has(message, server) ? fnv32(server) : FNV64_START;
    while (*message) {
        const Piece piece = next_piece(message, app->app);
        hash = piece.varies ? fnv64(hash, "#", 1) : fnv64(hash, message, piece.size);
        message += piece.size;
    }
    return (uint32_t)(hash ^ hash >> 32);
}

// Marks, at its first byte, each piece of the first app's message that the other's does not have.
static void mark_differences(bool *differs, const char *model, const App *first, const char *text,
                             const App *other)
{
    for (size_t at = 0; model[at];) {
        const Piece ours = next_piece(model + at, first),
                    theirs = *text ? next_piece(text, other) : (Piece){.size = 0};
        differs[at] |= ours.size != theirs.size || memcmp(model + at, text, ours.size) != 0;
        at += ours.size;
        text += theirs.size;
    }
}

const char *likeness_message(Arena *arena, const GPtrArray *apps, MessageOf *message_of)
{
    const FleetApp *first = apps->pdata[0];
    const char *model = message_of(first);
    g_autofree bool *differs = g_new0(bool, strlen(model) + 1);
    EACH (const FleetApp, app, apps)
        if (!text_is(message_of(app), model))
            mark_differences(differs, model, first->app, message_of(app), app->app);
    g_autoptr(GString) shared = g_string_new(NULL);
    for (size_t at = 0, size; model[at]; at += size) {
        size = next_piece(model + at, first->app).size;
        g_string_append_len(shared, differs[at] ? "…" : model + at, differs[at] ? -1 : (gssize)size);
    }
    return arena_strdup(arena, shared->str);
}
