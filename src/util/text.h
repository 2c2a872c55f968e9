// Text from a cluster or a user: making it safe to show, and matching it.
#pragma once

#include "util/arena.h"

#include <string.h>

// Longer fields are cut when they are decoded, and longer messages on a page of their own.
constexpr int TEXT_LIMIT = 2 * KIB;
constexpr int MESSAGE_LIMIT = 64 * KIB;

// A copy that may be shown: redacted, and cleaned to TEXT_LIMIT bytes. NULL stays NULL.
const char *text_keep(Arena *arena, const char *text);
const char *text_keep_sized(Arena *arena, const char *text, size_t size);
const char *text_keep_up_to(Arena *arena, const char *text, size_t limit);
// A copy on one line: valid UTF-8 without control characters, with "…" for its middle if it is too long.
const char *text_clean(Arena *arena, const char *text, size_t limit);

// Decodes one character and steps past it. Whatever could steer a terminal comes back harmless.
gunichar text_next(const char **cursor);
void text_append_safe(GString *out, const char *text);
int text_char_width(gunichar character);
int text_width(const char *text);

// One word for a POSIX shell, quoted only when it needs to be.
const char *text_shell_word(Arena *arena, const char *text);
const char *text_url_escape(Arena *arena, const char *text);
// "1 app", "2 apps".
const char *text_count(Arena *arena, int count, const char *noun);
// "a, b, c and 4 more", of a list of texts.
const char *text_join(Arena *arena, const GPtrArray *texts, guint most);

// For g_ptr_array_sort, on a list of texts.
int text_compare_items(const void *a, const void *b);
// The fewest letters to change, add, drop or swap, whatever their case. For short texts.
int text_distance(const char *a, const char *b);

// Whatever the case of the text's ASCII letters. `lower` is in lower case, and not empty.
bool text_has_lower(const char *text, const char *lower);
// An ASCII control character, such as would end a header line.
bool text_has_control(const char *text);
bool text_is_namespace(const char *text);
// Argo CD's globs: * crosses slashes; ?, [a-z] and {a,b} work.
bool text_glob(const char *pattern, const char *text);
// The globs of a list that commas divide, except within braces.
GPtrArray *text_split_globs(Arena *arena, const char *list);
// A plain decimal integer and nothing else, or NONE. It saturates.
int text_to_int(const char *text);
// Go's strconv.ParseBool, false for anything else.
bool text_is_true(const char *text);

static inline bool text_is(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static inline bool text_is_empty(const char *text)
{
    return !text || !*text;
}

static inline const char *text_or(const char *text, const char *fallback)
{
    return text_is_empty(text) ? fallback : text;
}

static inline bool text_has(const char *text, const char *part)
{
    return text && strstr(text, part);
}
