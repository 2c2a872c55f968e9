// Which rows of a table a line of text selects.
#pragma once

#include "view/core/view.h"

constexpr int FILTER_SIZE_LIMIT = 512;

typedef struct Filter Filter;

// Terms are separated by spaces, and all must hold: word, /regex/, field:part, field:=whole, field:>number,
// !term.
Filter *filter_parse(Arena *arena, const Table *table, const char *text, GError **error);
bool filter_matches(const View *view, const Filter *filter, const void *row);
// For a filter that decides what is written to or waited for. Says how to spell out a term that has no value,
// or that is the whole value of one row and a part of another's; else NULL.
const char *filter_ambiguity(const View *view, const Filter *filter, const GPtrArray *rows);
// Adds the columns that it looks at.
void filter_columns(const Filter *filter, GPtrArray *columns);
// As filter_matches, but a term holds unless the row's outline shows that it does not.
bool filter_may_match(const View *view, const Filter *filter, const void *row);
bool filter_can_prune(const Filter *filter);

// The column with that title or JSON key, or NULL.
const Column *table_column(const Table *table, const char *name);
// "app, cluster, ...".
const char *table_column_names(Arena *arena, const Table *table);
