// Where a value starts and ends in a text of unknown syntax: JSON, YAML, Go's notation, a command or prose.
//
// In doubt an extent is too long, since its callers mask it. One that is not there has a NULL start.
#pragma once

#include "util/base.h"

typedef struct {
    const char *start, *end;
} Extent;

static inline size_t extent_size(Extent extent)
{
    return (size_t)(extent.end - extent.start);
}

// Whatever the case.
bool extent_is(Extent extent, const char *word);
bool extent_ends_with(Extent extent, const char *word);
Extent extent_until(const char *start, const char *stops);
// Letters, digits, dots, dashes and underscores. It is empty at the end of the text.
Extent extent_next_word(const char *from);

// The user and the password of a URL; empty if it has none. A lone user may be a token.
Extent extent_of_login(const char *authority, bool lone_user_counts);
// An argument of a command that was printed without its quotes.
Extent extent_of_argument(const char *start);

// `name` is a word of `text`. This is the quick test of whether the next three can find anything.
bool extent_may_have_value(const char *text, Extent name);
// The single value that it is given, less its quotes.
Extent extent_of_value(const char *text, Extent name);
// The same where the value is a word itself.
Extent extent_of_name(Extent name);
// The map that it is given: in brackets, or on the indented lines that follow.
Extent extent_of_body(const char *text, Extent name);
