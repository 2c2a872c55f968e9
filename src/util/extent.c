// Finds values by the punctuation around their names.
#include "util/extent.h"

#include <string.h>

// Looking further than this for a URL's "@" or a line's start would make long texts quadratic.
constexpr int LONGEST_LOOK = KIB;

bool extent_is(Extent extent, const char *word)
{
    return extent_size(extent) == strlen(word) && extent_ends_with(extent, word);
}

bool extent_ends_with(Extent extent, const char *word)
{
    const size_t size = strlen(word);
    return extent_size(extent) >= size && g_ascii_strncasecmp(extent.end - size, word, size) == 0;
}

Extent extent_until(const char *start, const char *stops)
{
    return (Extent){.start = start, .end = start + strcspn(start, stops)};
}

static bool is_in_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '-' || byte == '_' || byte == '.';
}

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

Extent extent_next_word(const char *from)
{
    // The n of a quoted line break is no part of the next word.
    while (*from && !is_in_word(*from))
        from += from[0] == '\\' && from[1] == 'n' ? 2 : 1;
    const char *end = from;
    while (is_in_word(*end))
        end++;
    return (Extent){.start = from, .end = end};
}

// oci://host:5000/chart@sha256:…, https://host:8443/@scope/package and https://host:8443/action@v1.2.
static bool is_revision(const char *at)
{
    return at[-1] == '/' || g_str_has_prefix(at, "@sha256:") || g_str_has_prefix(at, "@sha512:") ||
           (at[1] == 'v' && g_ascii_isdigit(at[2]));
}

static bool is_port(const char *colon, const char *slash)
{
    return slash > colon + 1 && colon + 1 + strspn(colon + 1, "0123456789") == slash;
}

Extent extent_of_login(const char *authority, bool lone_user_counts)
{
    const char *colon = NULL, *slash = NULL, *end = authority;
    for (const char *at = authority; at < authority + LONGEST_LOOK && *at && !strchr(" \t\n\"|`", *at);
         at++) {
        // The next URL of a list.
        if (at > authority && g_str_has_prefix(at, "://"))
            break;
        if (*at == ':' && !colon && !slash && end == authority && *authority != '[')
            colon = at;
        else if (*at == '/' && !slash)
            slash = at;
        // What looked like a port and a path may be a password with a slash in it.
        else if (*at == '@' &&
                 ((!slash && (colon || lone_user_counts)) ||
                  (colon && (!is_revision(at) || (end == authority && !is_port(colon, slash))))))
            end = at;
    }
    return (Extent){.start = authority, .end = end};
}

Extent extent_of_argument(const char *start)
{
    // Only what Argo CD puts after a parameter ends it: the value may be a command line itself.
    static const char *const NEXT[] = {" --set ",         " --set=",          " --set-",
                                       " --values ",      " --api-versions ", " --include-crds",
                                       " --skip-schema-", " --skip-tests",    " <api versions removed>",
                                       "` failed"};
    for (const char *end = start;; end++) {
        for (size_t i = 0; i < G_N_ELEMENTS(NEXT); i++)
            if (!*end || (*end == *NEXT[i] && g_str_has_prefix(end, NEXT[i])))
                return (Extent){.start = start, .end = end};
    }
}

// A quote, with the backslashes that it has from being quoted itself.
typedef struct {
    char mark; // 0 if there is none
    size_t escapes;
} Quote;

static Quote quote_at(const char *at)
{
    const size_t escapes = strspn(at, "\\");
    return is_one_of(at[escapes], "\"'") ? (Quote){.mark = at[escapes], .escapes = escapes} : (Quote){};
}

static const char *skip_quote(const char *at)
{
    const Quote quote = quote_at(at);
    return quote.mark ? at + quote.escapes + 1 : at;
}

// Each further level of quoting doubles the backslashes and adds one.
static Extent quoted_at(const char *at)
{
    const Quote quote = quote_at(at);
    const char *start = skip_quote(at), *end = start;
    for (size_t escapes = 0; *end; end++) {
        if (*end == quote.mark && escapes % (2 * quote.escapes + 2) == quote.escapes) {
            if (quote.mark != '\'' || end[1] != '\'')
                return (Extent){.start = start, .end = end - quote.escapes};
            end++;
        }
        escapes = *end == '\\' ? escapes + 1 : 0;
    }
    return (Extent){.start = start, .end = end};
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

static bool is_flag(Extent name)
{
    return *name.start == '-' && *name.end == ' ';
}

static bool is_tag(const char *text, Extent name)
{
    return name.start > text && name.start[-1] == '<' && *name.end == '>';
}

// Where ":" or "=" follows the name; else NULL.
static const char *separator_after(Extent name)
{
    const char *separator = skip_blanks(skip_quote(name.end));
    return is_one_of(*separator, ":=") ? separator : NULL;
}

bool extent_may_have_value(const char *text, Extent name)
{
    return is_flag(name) || is_tag(text, name) || separator_after(name);
}

// The column of a name that has only indentation, dashes and its quote before it on its line; else NONE.
static int key_column(const char *text, Extent name)
{
    const char *start = name.start;
    while (start > text && name.start - start < LONGEST_LOOK && strchr(" \t-#\"'", start[-1]))
        start--;
    return start == text || start[-1] == '\n' ? (int)(name.start - start) : NONE;
}

// From the end of a line over those that are indented beyond `column`.
static Extent block_after(const char *line_end, int column)
{
    const char *start = line_end + strspn(line_end, "\r\n "), *end = line_end;
    while (*end) {
        const char *line = end + 1, *first = line + strspn(line, " \t\r");
        if (*first != '\n' && (!*first || first - line <= column))
            break;
        end = extent_until(line, "\n").end;
    }
    return end > start ? (Extent){.start = start, .end = end} : (Extent){};
}

static bool is_letters(Extent word)
{
    const char *at = word.start;
    while (at < word.end && g_ascii_isalpha(*at))
        at++;
    return at == word.end;
}

// "cannot get the token: connection refused" gives the token no value.
static bool is_prose(const char *text, Extent name, Extent value)
{
    const Extent first = extent_next_word(value.start);
    const bool in_sentence =
        name.start - text > 1 && name.start[-1] == ' ' && g_ascii_isalpha(name.start[-2]) && is_letters(name);
    const bool is_word = first.start == value.start &&
                         (is_letters(first) || (extent_size(first) == 3 && g_ascii_isdigit(*first.start)));
    const bool names_object =
        extent_is(name, "secret") || extent_is(name, "secrets") || extent_is(name, "credentials");
    return (is_word && is_one_of(*first.end, " :")) ||
           (in_sentence && (names_object || (is_word && first.end == value.end)));
}

// What stands between a name and its value, as in "password: Invalid value: "x"".
static const char *skip_preamble(const char *start)
{
    static const char *const PREAMBLES[] = {"Invalid value: ", "Unsupported value: ", "Bearer ", "Basic "};
    for (size_t i = 0; i < G_N_ELEMENTS(PREAMBLES); i++)
        if (g_str_has_prefix(start, PREAMBLES[i]))
            return start + strlen(PREAMBLES[i]);
    return start;
}

static Extent value_on_line(const char *start, int column)
{
    const Extent line = extent_until(start, "\n");
    const bool is_block = is_one_of(*start, "|>") && start + strspn(start, "|>+-0123456789 \r") == line.end;
    return is_block ? block_after(line.end, column) : line;
}

Extent extent_of_value(const char *text, Extent name)
{
    if (is_tag(text, name))
        return extent_until(name.end + 1, "<");
    const char *separator = separator_after(name);
    const char *first = skip_blanks(separator ? separator + 1 : name.end), *start = skip_preamble(first);
    // The members of a map have names of their own.
    const bool is_map = (is_one_of(*start, "{[") && start[1] != '{') || g_str_has_prefix(start, "map[");
    if (quote_at(start).mark)
        return quoted_at(start);
    if (is_map || (!separator && *start == '-'))
        return (Extent){};
    const bool is_json = quote_at(name.end).mark, spaced = separator && first > separator + 1;
    const int column = spaced ? key_column(text, name) : NONE;
    if (column != NONE && !is_json)
        return value_on_line(start, column);
    if (separator && *separator == '=' && !spaced && key_column(text, name) == 0 && strchr(start, '\n'))
        return extent_until(start, "\n");
    const Extent value = extent_until(start, is_json ? " \t\n,}]" : " \t\n`\"");
    return spaced && *separator == ':' && !is_json && start == first && is_prose(text, name, value)
               ? (Extent){}
               : value;
}

Extent extent_of_name(Extent name)
{
    const char *separator = separator_after(name);
    const char *start = separator ? skip_quote(skip_blanks(separator + 1)) : NULL;
    return start && is_in_word(*start) ? extent_next_word(start) : (Extent){};
}

static Extent bracketed_at(const char *start)
{
    const char *end = start + 1;
    for (int depth = 1; *end; end++) {
        if (quote_at(end).mark) {
            end = skip_quote(quoted_at(end).end) - 1;
        } else if (*end == '\\') {
            end += strspn(end, "\\") - 1;
        } else if (is_one_of(*end, "{[")) {
            depth++;
        } else if (is_one_of(*end, "}]") && --depth == 0) {
            break;
        }
    }
    return (Extent){.start = start + 1, .end = end};
}

Extent extent_of_body(const char *text, Extent name)
{
    const char *separator = separator_after(name);
    if (!separator)
        return (Extent){};
    const char *start = skip_blanks(separator + 1);
    if (*start == '{')
        return bracketed_at(start);
    // Go prints a map's values without quotes, so any bracket may be one of theirs.
    if (g_str_has_prefix(start, "map[")) {
        const char *last = strrchr(start, ']');
        return (Extent){.start = start + strlen("map["), .end = last ? last : start + strlen(start)};
    }
    // YAML that was quoted, with \n for its line breaks.
    if (g_str_has_prefix(start + strspn(start, "\\"), "n ") && *start == '\\')
        return (Extent){.start = start, .end = start + strlen(start)};
    const int column = key_column(text, name);
    return column != NONE && is_one_of(*start, "\r\n#") ? block_after(extent_until(start, "\n").end, column)
                                                        : (Extent){};
}
