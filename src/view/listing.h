// Filtering and sorting a table's rows, by its columns.
#pragma once

#include "view/view.h"

enum { FILTER_SIZE_LIMIT = 512 };

typedef struct Filter Filter;

// Terms are separated by spaces, and all must hold: word, /regex/, field:value, field:>number, !term.
Filter *filter_parse(Arena *arena, const Table *table, const char *text, GError **error);
void filter_rows(const View *view, const Filter *filter, GPtrArray *rows);
// The column with that title or JSON key, or NULL.
const Column *table_column(const Table *table, const char *name);
// "app, cluster, ...".
const char *table_column_names(Arena *arena, const Table *table);

void rows_reverse(GPtrArray *rows);
// Texts go up and numbers down, unless reversed; unknown values come last; equal rows keep their order.
void sort_rows(const View *view, const Column *column, bool reversed, GPtrArray *rows);
