// Turns cells into JSON values, by their columns' formats.
#include "cli/json_writer.h"

#include <stdio.h>

static cJSON *shares_to_json(const GArray *shares)
{
    cJSON *counts = cJSON_CreateObject();
    for (guint i = 0; i < shares->len; i++)
        cJSON_AddNumberToObject(counts, g_array_index(shares, Share, i).name,
                                g_array_index(shares, Share, i).count);
    return counts;
}

static cJSON *to_json(const View *view, const Column *column, Cell cell)
{
    if (column->format == AS_TEXT)
        return cell.text ? cJSON_CreateStringReference(cell.text) : cJSON_CreateNull();
    if (column->format == AS_LIST && cell.list)
        return cell.list->len
                   ? cJSON_CreateStringArray((const char *const *)cell.list->pdata, (int)cell.list->len)
                   : cJSON_CreateArray();
    if (column->format == AS_SHARES && cell.shares)
        return shares_to_json(cell.shares);
    if (!isfinite(cell.number))
        return cJSON_CreateNull();
    if (column->format == AS_AGE)
        return cJSON_CreateStringReference(format_time(view->arena, cell.number));
    // More digits than that are noise from the arithmetic.
    return column->format == AS_BOOL ? cJSON_CreateBool(cell.number != 0)
                                     : cJSON_CreateNumber(round(cell.number * 1e6) / 1e6);
}

static cJSON *row_to_json(const View *view, const Column *columns, const void *row)
{
    cJSON *object = cJSON_CreateObject();
    for (const Column *column = columns; column->get; column++)
        if (column->key)
            cJSON_AddItemToObjectCS(object, column->key,
                                    row ? to_json(view, column, column_cell(view, column, row))
                                        : cJSON_CreateNull());
    return object;
}

static void start_member(JsonWriter *writer, const char *key)
{
    printf("%s\n  \"%s\": ", writer->started ? "," : "{", key);
    writer->started = true;
}

JsonWriter json_writer_begin(const View *view)
{
    JsonWriter writer = {.view = *view};
    writer.view.arena = arena_new(4 * KIB);
    return writer;
}

void json_writer_fields(JsonWriter *writer, const Column *columns, const void *row)
{
    g_autoptr(cJSON) object = row_to_json(&writer->view, columns, row);
    JSON_EACH (member, object, "") {
        start_member(writer, member->string);
        fputs(json_print(writer->view.arena, member), stdout);
    }
}

void json_writer_text(JsonWriter *writer, const char *key, const char *text)
{
    g_autoptr(cJSON) value = text ? cJSON_CreateStringReference(text) : NULL;
    start_member(writer, key);
    fputs(json_print(writer->view.arena, value), stdout);
}

void json_writer_table(JsonWriter *writer, const Table *table, const GPtrArray *rows)
{
    start_member(writer, table->key);
    for (guint i = 0; i < rows->len; i++) {
        g_autoptr(cJSON) object = row_to_json(&writer->view, table->columns, rows->pdata[i]);
        fputs(i ? ",\n    " : "[\n    ", stdout);
        fputs(json_print(writer->view.arena, object), stdout);
        arena_reset(writer->view.arena);
    }
    fputs(rows->len ? "\n  ]" : "[]", stdout);
}

void json_writer_end(JsonWriter *writer)
{
    puts("\n}");
    arena_free(writer->view.arena);
}
