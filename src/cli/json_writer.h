// One JSON object on standard output, written a row at a time.
#pragma once

#include "view/core/view.h"

typedef struct {
    View view; // with an arena of its own, which lasts for one row
    bool started;
} JsonWriter;

JsonWriter json_writer_begin(const View *view);
// `row` may be NULL, and then all are null.
void json_writer_fields(JsonWriter *writer, const Column *columns, const void *row);
void json_writer_text(JsonWriter *writer, const char *key, const char *text);
void json_writer_table(JsonWriter *writer, const Table *table, const GPtrArray *rows);
void json_writer_end(JsonWriter *writer);
