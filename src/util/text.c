#include "util/text.h"

#include <fnmatch.h>

enum { REPLACEMENT = 0xFFFD, MOST_GLOB_CHOICES = 1000 };

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

gunichar text_next(const char **cursor)
{
    if (is_plain(**cursor))
        return (gunichar)(*(*cursor)++);
    const gunichar character = g_utf8_get_char_validated(*cursor, -1);
    if (character > 0x10FFFF) {
        ++*cursor;
        return REPLACEMENT;
    }
    *cursor = g_utf8_next_char(*cursor);
    if (character == '\n' || character == '\t' || character == '\r')
        return ' ';
    // Format characters include the overrides that reorder a line.
    const GUnicodeType type = g_unichar_type(character);
    const bool steers = type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
                        type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
    return steers ? REPLACEMENT : character;
}

void text_append_safe(GString *out, const char *text)
{
    while (*text) {
        const char *start = text;
        while (is_plain(*text))
            text++;
        g_string_append_len(out, start, text - start);
        if (*text)
            g_string_append_unichar(out, text_next(&text));
    }
}

int text_char_width(gunichar character)
{
    if (character < 0x300)
        return 1;
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int text_width(const char *text)
{
    int width = 0;
    while (*text)
        width += text_char_width(text_next(&text));
    return width;
}

// The "@" that ends the credentials of a URL, or NULL. A lone user name is a token only over HTTP.
static const char *credentials_end(const char *authority, bool http)
{
    const size_t host_size = strcspn(authority, " \t\n\"/");
    const char *colon = memchr(authority, ':', host_size);
    const char *at = memrchr(authority, '@', host_size);
    if (at)
        return http || (colon && colon < at) ? at : NULL;
    // What follows the colon is no port, so it is a password with a slash in it.
    if (colon && *authority != '[' && colon + 1 + strspn(colon + 1, "0123456789") < authority + host_size)
        return memchr(authority, '@', MIN(strcspn(authority, " \t\n\"|"), TEXT_LIMIT));
    return NULL;
}

const char *text_redact(Arena *arena, const char *text)
{
    if (!text || !strchr(text, '@'))
        return text;
    g_autoptr(GString) out = g_string_new(NULL);
    const char *rest = text;
    for (const char *scheme_end; (scheme_end = strstr(rest, "://"));) {
        const char *authority = scheme_end + 3;
        const bool ssh = scheme_end - text >= 3 && g_str_has_prefix(scheme_end - 3, "ssh");
        g_autofree char *url = g_strndup(authority, strnlen(authority, TEXT_LIMIT));
        const char *at = credentials_end(url, !ssh);
        g_string_append_len(out, rest, authority - rest);
        g_string_append(out, at ? "***" : "");
        rest = authority + (at ? at - url : 0);
    }
    g_string_append(out, rest);
    return arena_strndup(arena, out->str, out->len);
}

const char *text_keep_sized(Arena *arena, const char *text, size_t size)
{
    size_t plain = 0;
    while (plain < size && is_plain(text[plain]) && text[plain] != '@')
        plain++;
    if (plain == size && size <= TEXT_LIMIT)
        return arena_strndup(arena, text, size);

    // Redact before cutting, or the cut could fall between a password and the "@" that gives it away.
    g_autoptr(Arena) scratch = arena_new(0);
    GString *safe = arena_string(scratch);
    text_append_safe(safe, text_redact(scratch, arena_strndup(scratch, text, MIN(size, 2 * TEXT_LIMIT))));
    if (safe->len > TEXT_LIMIT || size > 2 * TEXT_LIMIT) {
        const char *cut = g_utf8_find_prev_char(safe->str, safe->str + MIN(safe->len, TEXT_LIMIT - 3));
        g_string_append(g_string_truncate(safe, cut ? (size_t)(cut - safe->str) : 0), "…");
    }
    return arena_strndup(arena, safe->str, safe->len);
}

const char *text_keep(Arena *arena, const char *text)
{
    return text ? text_keep_sized(arena, text, strlen(text)) : NULL;
}

const char *text_shell_word(Arena *arena, const char *text)
{
    bool plain = *text != '\0';
    for (const char *byte = text; plain && *byte; byte++)
        plain = g_ascii_isalnum(*byte) || strchr("-_./:=@,", *byte);
    return plain ? text : arena_own(arena, g_shell_quote(text), g_free);
}

const char *text_url_escape(Arena *arena, const char *text)
{
    return arena_own(arena, g_uri_escape_string(text, NULL, FALSE), g_free);
}

const char *text_count(Arena *arena, int count, const char *noun)
{
    return arena_printf(arena, "%d %s%s", count, noun, count == 1 ? "" : "s");
}

const char *text_join(Arena *arena, const GPtrArray *texts, guint most)
{
    GString *out = arena_string(arena);
    for (guint i = 0; i < MIN(texts->len, most); i++)
        g_string_append(g_string_append(out, i ? ", " : ""), texts->pdata[i]);
    if (texts->len > most)
        g_string_append_printf(out, " and %u more", texts->len - most);
    return out->str;
}

// Several times faster than strcasestr, which folds every byte by the locale.
bool text_has_lower(const char *text, const char *lower)
{
    const char starts[] = {*lower, g_ascii_toupper(*lower), '\0'};
    for (const size_t size = strlen(lower); (text = strpbrk(text, starts)); text++)
        if (g_ascii_strncasecmp(text, lower, size) == 0)
            return true;
    return false;
}

bool text_is_namespace(const char *text)
{
    return g_ascii_isalnum(*text) && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

// fnmatch lacks braces, so the innermost pair is expanded first. `budget` bounds the combinations.
static bool glob_choices(const char *pattern, const char *text, int *budget)
{
    const char *close = strchr(pattern, '}');
    const char *open = close ? memrchr(pattern, '{', (size_t)(close - pattern)) : NULL;
    if (!open)
        return fnmatch(pattern, text, 0) == 0;
    for (const char *choice = open + 1; choice <= close && --*budget > 0;) {
        const int size = (int)strcspn(choice, ",}");
        g_autofree char *expanded =
            g_strdup_printf("%.*s%.*s%s", (int)(open - pattern), pattern, size, choice, close + 1);
        if (glob_choices(expanded, text, budget))
            return true;
        choice += size + 1;
    }
    return false;
}

bool text_glob(const char *pattern, const char *text)
{
    int budget = MOST_GLOB_CHOICES;
    return pattern && text && glob_choices(pattern, text, &budget);
}

int text_to_int(const char *text)
{
    gint64 number;
    const bool valid = text && g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL);
    return valid ? whole((double)number) : NONE;
}

bool text_is_true(const char *text)
{
    static const char *const SPELLINGS[] = {"1", "t", "T", "true", "TRUE", "True", NULL};
    return text && g_strv_contains(SPELLINGS, text);
}
