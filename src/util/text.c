// Cleans, measures, quotes and matches text.
#include "util/text.h"

#include "util/redact.h"

#include <fnmatch.h>

constexpr int REPLACEMENT = 0xFFFD;

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

gunichar text_next(const char **cursor)
{
    const char first = **cursor;
    if (is_plain(first)) {
        ++*cursor;
        return (gunichar)first;
    }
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

// The end of a message tends to hold its cause, so it is the middle that goes.
static void cut_middle(GString *text, size_t limit)
{
    if (text->len <= limit)
        return;
    const char *head_end = g_utf8_find_prev_char(text->str, text->str + limit / 2);
    const char *tail = g_utf8_find_next_char(text->str + text->len - (limit / 2 - strlen("…")), NULL);
    const gssize at = head_end - text->str;
    g_string_insert(g_string_erase(text, at, tail - head_end), at, "…");
}

const char *text_clean(Arena *arena, const char *text, size_t limit)
{
    size_t plain = 0;
    while (text && is_plain(text[plain]))
        plain++;
    if (!text || (!text[plain] && plain <= limit))
        return arena_strdup(arena, text);
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text);
    cut_middle(safe, limit);
    return arena_strndup(arena, safe->str, safe->len);
}

// Masking comes first, or the cut could part a secret from the word that gives it away.
const char *text_keep_up_to(Arena *arena, const char *text, size_t limit)
{
    g_autoptr(Arena) scratch = arena_new(0);
    return text_clean(arena, redact(&(Redaction){.arena = scratch}, text), limit);
}

const char *text_keep(Arena *arena, const char *text)
{
    return text_keep_up_to(arena, text, TEXT_LIMIT);
}

const char *text_keep_sized(Arena *arena, const char *text, size_t size)
{
    g_autofree char *whole_text = g_strndup(text, size);
    return text_keep(arena, whole_text);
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

int text_compare_items(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

int text_distance(const char *a, const char *b)
{
    // The distance between the first i letters of `a` and the first j of `b` is at i * width + j.
    const size_t height = strlen(a) + 1, width = strlen(b) + 1;
    g_autofree int *costs = g_new0(int, height *width);
    for (size_t i = 0; i < height; i++) {
        for (size_t j = 0; j < width; j++) {
            int *cost = &costs[i * width + j];
            *cost = (int)MAX(i, j);
            if (i && j)
                *cost = MIN(MIN(*(cost - 1), *(cost - width)) + 1,
                            *(cost - width - 1) + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                *cost = MIN(*cost, *(cost - 2 * width - 2) + 1);
        }
    }
    return costs[height * width - 1];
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

bool text_has_control(const char *text)
{
    while (*text && !g_ascii_iscntrl(*text))
        text++;
    return *text != '\0';
}

bool text_is_namespace(const char *text)
{
    return g_ascii_isalnum(*text) && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

// Returns the last byte that it has dealt with.
static const char *append_glob_part(GString *regex, const char *part, int *open_braces)
{
    const char *class_end = *part == '[' ? strchr(part, ']') : NULL;
    if (class_end) {
        const bool negated = part[1] == '!';
        g_string_append(regex, negated ? "[^" : "[");
        g_string_append_len(regex, part + 1 + negated, class_end - part - negated);
        return class_end;
    }
    if (*part == '*' || *part == '?') {
        g_string_append(regex, *part == '*' ? ".*" : ".");
    } else if (*part == '{') {
        g_string_append(regex, "(?:");
        ++*open_braces;
    } else if (*open_braces && (*part == ',' || *part == '}')) {
        g_string_append_c(regex, *part == ',' ? '|' : ')');
        *open_braces -= *part == '}';
    } else {
        part += *part == '\\' && part[1];
        g_string_append_printf(regex, "\\x%02x", (guchar)*part);
    }
    return part;
}

bool text_glob(const char *pattern, const char *text)
{
    if (!pattern || !text || !strchr(pattern, '{'))
        return pattern && text && fnmatch(pattern, text, 0) == 0;
    // fnmatch lacks braces. Asked for all matches, GRegex never backtracks, however many choices there are.
    g_autoptr(GString) source = g_string_new("^");
    int open_braces = 0;
    for (const char *part = pattern; *part; part++)
        part = append_glob_part(source, part, &open_braces);
    g_autoptr(GRegex) regex = g_regex_new(g_string_append(source, "\\z")->str, G_REGEX_RAW, 0, NULL);
    return regex && g_regex_match_all(regex, text, 0, NULL);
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

GPtrArray *text_split_globs(Arena *arena, const char *list)
{
    GPtrArray *globs = arena_list(arena);
    int depth = 0;
    for (const char *start = list, *end = list;; end++) {
        depth += (*end == '{') - (*end == '}');
        if (*end && (*end != ',' || depth > 0))
            continue;
        g_ptr_array_add(globs, g_strstrip(arena_strndup(arena, start, (size_t)(end - start))));
        if (!*end)
            return globs;
        start = end + 1;
    }
}
