// Text from a cluster or a user: making it safe to show, and matching it.
#pragma once

#include "util/arena.h"

#include <string.h>

// Longer fields are cut when they are decoded.
enum { TEXT_LIMIT = 2 * KIB };

// A copy on one line: valid UTF-8 of at most TEXT_LIMIT bytes, without control characters and without
// the credentials of URLs. NULL stays NULL.
const char *text_keep(Arena *arena, const char *text);
const char *text_keep_sized(Arena *arena, const char *text, size_t size);
// `text` itself, or a copy in which the credentials of URLs read ***.
const char *text_redact(Arena *arena, const char *text);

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

// Whatever the case of the text's ASCII letters. `lower` is in lower case, and not empty.
bool text_has_lower(const char *text, const char *lower);
bool text_is_namespace(const char *text);
// Argo CD's globs: * crosses slashes; ?, [a-z] and {a,b} work.
bool text_glob(const char *pattern, const char *text);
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
