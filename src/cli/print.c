// Makes a page's panels, and prints them as tables or hands them to the JSON writer.
#include "cli/print.h"

#include "cli/json_writer.h"
#include "cli/markdown_writer.h"
#include "cli/prometheus_writer.h"
#include "util/redact.h"
#include "view/core/joined.h"
#include "view/core/listing.h"
#include "view/pages/pages.h"
#include "view/pages/sources.h"

#include <stdio.h>
#include <unistd.h>

constexpr int COLUMN_GAP = 2;

// What a panel holds, ready to be written in either form.
typedef struct {
    const Panel *panel;
    const Table *table; // the panel's, or that with the chosen columns
    const GPtrArray *rows;
    Doc *doc;
} Content;

typedef struct {
    GString *line;
    GString *kept; // takes the lines instead of standard output, unless it is NULL
    bool colour, ascii;
} Printer;

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Arena) scratch = arena_new(0);
    g_auto(GStrv) lines = g_strsplit(redact(&(Redaction){.arena = scratch}, message), "\n", -1);
    GString *safe = g_string_assign(arena_string(scratch), "argotop: ");
    for (char **line = lines; *line; line++) {
        text_append_safe(safe, *line);
        g_string_append_c(safe, '\n');
    }
    fputs(safe->str, stderr);
}

void print_doc_to_stderr(const Doc *doc)
{
    fputs(doc_text(doc->arena, doc), stderr);
}

static void put(const Printer *printer, Role role, const char *text)
{
    static const char *const COLOURS[ROLE_COUNT] = {
        [ROLE_TITLE] = "1",    [ROLE_GOOD] = "32", [ROLE_ADDED] = "32",
        [ROLE_WARNING] = "33", [ROLE_BAD] = "31",  [ROLE_REMOVED] = "31",
    };
    const bool coloured = printer->colour && COLOURS[role] && *text;
    if (coloured)
        g_string_append_printf(printer->line, "\033[%sm", COLOURS[role]);
    while (printer->ascii && *text)
        g_string_append_c(printer->line, glyph_ascii(text_next(&text)));
    text_append_safe(printer->line, text);
    if (coloured)
        g_string_append(printer->line, "\033[m");
}

static void end_line(const Printer *printer)
{
    if (printer->kept)
        g_string_append_printf(printer->kept, "%s\n", printer->line->str);
    else
        puts(printer->line->str);
    g_string_truncate(printer->line, 0);
}

static void print_doc(const Printer *printer, const Doc *doc)
{
    for (guint line = 0; line < doc->lines->len; line++) {
        guint count;
        const Span *spans = doc_spans(doc, line, &count);
        for (guint i = 0; i < count; i++)
            put(printer, spans[i].role, spans[i].text);
        end_line(printer);
    }
}

// The heading for a NULL row. Measures the columns instead when there is no printer.
static void print_row(const Printer *printer, const View *view, const Table *table, const void *row,
                      int *widths)
{
    int owed = -COLUMN_GAP;
    for (const Column *column = table->columns; column->get; column++, widths++) {
        if (!column->title || column->wide || column_is_graphic(column))
            continue;
        const Cell cell = row ? column_cell(view, column, row) : text_cell(NULL, ROLE_PLAIN);
        const char *text = row ? cell_format(view, column, cell, 0)
                               : arena_own(view->arena, g_ascii_strup(column->title, -1), g_free);
        const int padding = *widths - text_width(text);
        if (!printer) {
            *widths -= MIN(padding, 0);
            continue;
        }
        for (owed += COLUMN_GAP + (column_is_numeric(column) ? padding : 0); *text && owed > 0; owed--)
            g_string_append_c(printer->line, ' ');
        put(printer, cell.role, text);
        owed += column_is_numeric(column) ? 0 : padding;
    }
    if (printer)
        end_line(printer);
    arena_reset(view->arena);
}

static void print_table(const Printer *printer, const View *view, const Content *content, bool titled)
{
    const Table *table = content->table;
    if (titled) {
        const char *caption = table->caption ? text_or(table->caption(view, content->rows), NULL) : NULL;
        put(printer, ROLE_TITLE,
            caption ? arena_printf(view->arena, "%s · %s", table->title, caption) : table->title);
        end_line(printer);
    }
    // Trouble with a source goes to standard error; an add-on that is not installed is an answer.
    const Span notice =
        content->rows->len || !titled || view->parts ? (Span){} : source_notice(view, table->sources);
    if (notice.text && notice.role == ROLE_DIM) {
        put(printer, notice.role, notice.text);
        end_line(printer);
        return;
    }
    g_autoptr(Arena) scratch = arena_new(4 * KIB);
    View row_view = *view;
    row_view.arena = scratch;
    int widths[MOST_COLUMNS] = {};
    for (int measuring = 1; measuring >= 0; measuring--) {
        print_row(measuring ? NULL : printer, &row_view, table, NULL, widths);
        EACH (const void, row, content->rows)
            print_row(measuring ? NULL : printer, &row_view, table, row, widths);
    }
}

static void print_panels(const Printer *printer, const View *view, const Content *contents, bool narrowed)
{
    bool first = true;
    for (const Content *content = contents; content->panel; content++) {
        const Panel *panel = content->panel;
        const bool empty = content->doc ? !content->doc->lines->len
                                        : !panel->table->title || (panel->optional && !content->rows->len);
        // Columns that are asked for make a table alone, as a script would want it.
        if (narrowed ? content->table == panel->table : panel->screen_only || panel->aside || empty)
            continue;
        if (!first)
            end_line(printer);
        first = false;
        if (content->doc)
            print_doc(printer, content->doc);
        else
            print_table(printer, view, content,
                        (contents[1].panel || panel->titled) && !panel->untitled && !narrowed);
    }
}

static Printer printer_for(Arena *arena, const Options *options)
{
    return (Printer){.line = arena_string(arena),
                     .colour = isatty(STDOUT_FILENO) && text_is_empty(g_getenv("NO_COLOR")) &&
                               !text_is(g_getenv("TERM"), "dumb"),
                     .ascii = options->ascii};
}

static void print_text(const View *view, const Options *options, const Content *contents)
{
    Printer printer = printer_for(view->arena, options);
    // What goes to kubectl must not be changed.
    printer.ascii &= view->place.page != &EXPORT_PAGE;
    print_panels(&printer, view, contents, options->columns);
}

static const char *whole_text(const View *view, const Content *contents)
{
    const Printer printer = {.line = arena_string(view->arena), .kept = arena_string(view->arena)};
    for (const Content *content = contents; content->panel; content++)
        if (content->doc && content->doc->status == STATUS_UNAVAILABLE)
            return NULL;
    print_panels(&printer, view, contents, false);
    return printer.kept->str;
}

static void print_json(const View *view, const Content *contents)
{
    const Page *page = view->place.page;
    JsonWriter writer = json_writer_begin(view);
    if (page->facts)
        json_writer_fields(&writer, page->facts, view->facts);
    if (page->text_key)
        json_writer_text(&writer, page->text_key, whole_text(view, contents));
    for (const Content *content = contents; content->panel; content++) {
        const Panel *panel = content->panel;
        if (content->doc && panel->key)
            json_writer_text(
                &writer, panel->key,
                content->doc->status == STATUS_UNAVAILABLE ? NULL : doc_text(view->arena, content->doc));
        else if (content->rows && panel->table->key)
            json_writer_table(&writer, content->table, content->rows);
    }
    GPtrArray *sources = arena_list(view->arena);
    View of_sources = *view;
    const Table *table = of_sources.place.table =
        view->parts ? table_joined(view->arena, &SOURCES_TABLE) : &SOURCES_TABLE;
    if (view->snapshot || view->parts)
        table->list(&of_sources, sources);
    json_writer_table(&writer, table, sources);
    json_writer_end(&writer);
}

static const GPtrArray *list_rows(const View *view, const Choice *choice, const Panel *panel)
{
    Table table = *panel->table;
    if (panel == choice->panel && choice->table != panel->table && table.unranked_with_columns)
        table.rank = NULL;
    View listed = *view;
    listed.place.table = table.inner ? &table : view->place.table;
    Listing *listing = listing_new(&listed, &table);
    listing_arrange(listing, view,
                    panel == choice->panel ? choice->arrangement : (Arrangement){.filter = NULL});
    listing_work(listing, view, NO_DEADLINE);
    return listing->rows;
}

static Doc *write_panel(const View *view, const Panel *panel)
{
    Doc *doc = doc_new(view->arena);
    if (!view->parts)
        panel->write(view, doc);
    for (guint i = 0; view->parts && i < view->parts->len; i++) {
        const View *part = view->parts->pdata[i];
        doc_heading(doc, arena_printf(view->arena, "== %s · %s", part->snapshot->context,
                                      text_or(part->snapshot->namespace, "-")));
        panel->write(part, doc);
    }
    return doc;
}

void print_doc_to_stdout(const Doc *doc, const Options *options)
{
    const Printer printer = printer_for(doc->arena, options);
    print_doc(&printer, doc);
}

void print_sources_alone(const View *view)
{
    View bare = *view;
    bare.place.page = &SOURCES_PAGE;
    print_json(&bare, &(Content){});
}

const Choice *options_choice(Arena *arena, const Page *page, const Options *options)
{
    g_autoptr(GError) error = NULL;
    const Choice *choice = choice_new(arena, page, options->columns, options->filter, options->sort, &error);
    if (!choice)
        complain("%s", error->message);
    return choice;
}

int print_page(const View *view, const Options *options)
{
    const Choice *choice = options_choice(view->arena, view->place.page, options);
    if (!choice)
        return EXIT_TROUBLE;
    Content contents[MOST_PANELS + 1] = {}, *content = contents;
    int status = 0;
    for (const Panel *panel = view->place.page->panels; panel_exists(panel); panel++, content++) {
        content->panel = panel;
        content->table = panel == choice->panel ? choice->table : panel->table;
        if (panel->table && !panel->table->title && !options_want_json(options))
            content->rows = arena_list(view->arena);
        else if (panel->table)
            content->rows = list_rows(view, choice, panel);
        else if (!panel->screen_only)
            content->doc = write_panel(view, panel);
        else
            content->doc = doc_new(view->arena);
        status = MAX(status, content->doc ? (int)content->doc->status : 0);
        if (content->doc && content->doc->caveat)
            complain("%s", content->doc->caveat);
        // An explanation of why there is no result must not be taken for one.
        if (status == EXIT_TROUBLE && content->doc && content->doc->lines->len)
            complain("%s", g_strchomp((char *)doc_text(view->arena, content->doc)));
    }
    if (options_want_json(options))
        print_json(view, contents);
    else if (options_want_markdown(options))
        print_markdown(view, contents->table, contents->rows);
    else if (options_want_prometheus(options))
        print_prometheus(view);
    else if (status != EXIT_TROUBLE)
        print_text(view, options, contents);
    return MIN(status, EXIT_TROUBLE);
}
