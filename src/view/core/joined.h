// A page for several installations at once: each table has the rows of all, and names their context.
#pragma once

#include "view/core/view.h"

// It is for a view that has `parts`. Its tables are listed with the view's `place.table` set to them.
Page *page_joined(Arena *arena, const Page *page);
const Table *table_joined(Arena *arena, const Table *table);
Cell joined_cell(const View *view, const Column *inner, const void *row);
