// The rows and columns of a page's main table that a command is to print, and what has to be read for them.
#pragma once

#include "view/core/filter.h"
#include "view/core/listing.h"

struct Choice {
    const Panel *panel; // the main one; NULL if the page has none
    const Table *table; // its table, with the chosen columns alone
    Arrangement arrangement;
    const Filter *filter;
    GPtrArray *used; // the columns that are printed, filtered or sorted by
    KindSet needs;
};

// Each text is as its option has it, or NULL.
const Choice *choice_new(Arena *arena, const Page *page, const char *columns, const char *filter,
                         const char *sort, GError **error);
// Can an outline settle anything, so that it is worth reading first?
bool choice_gains_by_outline(const Choice *choice);
// Does the row's outline give every column that is used?
bool choice_is_outlined(const Choice *choice, const void *row);
