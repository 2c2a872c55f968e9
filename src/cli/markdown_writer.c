// One table, whose cells stay text whatever they hold.
#include "cli/markdown_writer.h"

#include <stdio.h>

static void put_text(const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text);
    // An @ would call whoever has that name.
    for (const char *byte = safe->str; *byte; byte++)
        printf(strchr("\\`*_[]<>|&~!@$", *byte) ? "\\%c" : "%c", *byte);
}

static void put_row(const View *view, const Table *table, const void *row)
{
    for (const Column *column = table->columns; column->get; column++) {
        if (!column->title)
            continue;
        fputs("| ", stdout);
        put_text(row ? cell_format(view, column, column_cell(view, column, row), 0) : column->title);
        putchar(' ');
    }
    puts("|");
}

void print_markdown(const View *view, const Table *table, const GPtrArray *rows)
{
    printf("## %s of ", table->title);
    put_text(arena_printf(view->arena, "%s, as of %s", view->snapshot->context,
                          format_time(view->arena, view->now)));
    fputs("\n\n", stdout);
    put_text(table->caption(view, rows));
    fputs("\n\n", stdout);
    put_row(view, table, NULL);
    for (const Column *column = table->columns; column->get; column++)
        fputs(column->title ? "|---" : "", stdout);
    puts("|");
    EACH (const void, row, rows)
        put_row(view, table, row);
}
