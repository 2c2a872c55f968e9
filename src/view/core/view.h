// Pages, panels, tables and columns: what is shown, apart from how it is drawn or printed.
#pragma once

#include "engine/report.h"
#include "model/detail.h"
#include "util/text.h"
#include "util/units.h"
#include "view/core/doc.h"

#include <stddef.h>

typedef struct Page Page;
typedef struct Table Table;
typedef struct Choice Choice;

// A page, and the thing that it is about.
typedef struct {
    const Page *page;
    const char *subject;
    const char *part;    // of the subject: a resource's id, a deployment's, or with `cluster` a namespace
    const char *cluster; // the server of a managed cluster whose autoscalers stand for our own; else NULL
    const Table *table;  // in which the subject is a row
    const void *choices; // the user's, of a type that the page knows; may be NULL
} Place;

// All that a page is made from.
typedef struct {
    Arena *arena;
    const Snapshot *snapshot;
    const Fleet *fleet;
    const Diagnosis *diagnosis;
    double now;
    Place place;
    const GPtrArray *parts; // for a joined page: a prepared View of each installation. Else NULL
    int width;              // of the screen; 0 for a command
    // Set by the page's `prepare`.
    const void *facts;
    const char *error;
    const char *where; // the managed cluster that it shows, and the context that reads it
    void *work;        // where `prepare_some` has got to
} View;

typedef enum {
    AS_TEXT, // unless a column names another
    AS_NUMBER,
    AS_BYTES,
    AS_SECONDS,
    AS_AGE, // a time, shown as how long ago it was
    AS_PERCENT,
    AS_BOOL,
    AS_LIST,
    AS_BAR,
    AS_HISTORY,
    AS_SHARES, // a bar on the screen, and in JSON an object of counts
} Format;

typedef struct {
    const char *name;
    int count;
    Role role;
} Share;

// One value. It is unknown when the field that its format reads is NULL or NAN.
typedef struct {
    const char *text;
    double number;
    const GPtrArray *list; // of texts
    const GArray *shares;
    History history;
    Role role;
    const char *prefix; // stands before the formatted value
    const char *shown;  // for people, instead of the formatted value
    const char *brief;  // the same on the screen, where there is less room
} Cell;

typedef Cell CellGetter(const View *view, const void *row);

// What of a column's text a filter's value may be.
typedef enum {
    MATCH_NAME,  // any part, though that may be a slip: web is also in web-api
    MATCH_PART,  // any part, as is usual for a revision or a message
    MATCH_START, // or ok would be in broken
} Match;

// One row here gives the screen's column, the table's, the JSON field, its sorting and its filter.
typedef struct Column {
    const char *key;   // in JSON; NULL leaves it out
    const char *title; // NULL leaves it out of tables
    Format format;
    CellGetter *get;
    size_t hop, offset; // set by FIELD and VIA
    int least;          // if it may be narrowed, to how many columns
    int spare;          // when columns do not fit, those with the highest go first; 0 stays
    bool wordy;         // the less another column matters, the more room this one keeps from it
    bool wide;          // a command's table has it only if --columns names it
    bool searched;      // by a filter's plain words
    Match match;
    KindSet needs;                     // if that is less than its page does
    bool (*outlined)(const void *row); // is the value the same while the row's app is an outline?
    const struct Column *inner;        // of a joined table: the one that it stands for
    bool marked;                       // its role's sign comes first
} Column;

CellGetter get_text, get_int, get_double, get_bool;
// NOLINTBEGIN(bugprone-macro-parentheses): types and member names cannot stand in parentheses
// The column is a member of the row.
#define FIELD(Type, member)                                                                                  \
    .get = _Generic(((Type *)0)->member,                                                                     \
        const char *: get_text,                                                                              \
        int: get_int,                                                                                        \
        double: get_double,                                                                                  \
        bool: get_bool),                                                                                     \
    .offset = offsetof(Type, member)
// The column is a member of what a member of the row points to.
#define VIA(Row, pointer, Type, member) .hop = offsetof(Row, pointer) + 1, FIELD(Type, member)
// NOLINTEND(bugprone-macro-parentheses)

// What a row is, for the keys that act on one.
typedef enum {
    ROW_OTHER,
    ROW_APP,
    ROW_CLUSTER,
    ROW_POD,
    ROW_ENTRY,
    ROW_HPA,
    ROW_RESOURCE,   // its id is a selector, as for --resource
    ROW_DEPLOYMENT, // its id is that of the history entry
} RowKind;

struct Table {
    const char *key; // in JSON
    const char *title;
    const Column *columns;                           // ends with a column that has no getter
    void (*list)(const View *view, GPtrArray *rows); // in their natural order
    int (*rank)(const View *view, const void *row);  // as for rows_rank, but done in slices by the listing
    const char *(*id)(const View *view, const void *row);
    bool unranked_with_columns; // the rank takes every column, so --columns does without it
    const Page *opens;          // about the row's id; NULL shows the row's columns
    Place (*open)(const View *view, const void *row); // instead, where that depends on the row
    void (*apps)(const View *view, const void *row, GPtrArray *apps); // the FleetApps that actions go to
    const char *(*part)(const View *view, const void *row);           // of the page's subject, for a Place
    const char *(*copy)(const View *view, const void *row);           // NULL copies the id
    const char *(*caption)(const View *view, const GPtrArray *rows);  // follows the title
    const char *(*describe)(const View *view, const void *row);       // on a map, the one under the cursor
    // On the screen, until the user filters or sorts: takes dull rows out, and returns a line about them.
    const char *(*fold)(const View *view, GPtrArray *rows);
    RowKind kind;
    RowKind (*kind_of)(const void *row); // instead, where that depends on the row
    KindSet sources;                     // whose trouble it shows
    const char *empty;
    const Table *inner; // of a joined table: the one whose rows it has, for each installation
};

typedef void ChartLister(const View *view, GPtrArray *charts);

typedef struct {
    const Table *table; // or:
    void (*write)(const View *view, Doc *doc);
    ChartLister *charts; // or these, for the screen only
    bool is_map;         // the table's rows are Tiles, and are drawn as a map
    bool extra;          // it is left out unless the others have room enough
    bool whole;          // for it, room enough is room for all of it
    const char *title;   // of a text; without one it has no frame
    const char *key;     // of a text in JSON
    bool beside;         // it shares a row with the panel before it
    bool grows;          // it takes the room that is left
    bool focused;        // at first
    bool optional;       // it is left out while it is empty
    bool screen_only;    // a command has it in JSON alone
    bool command_only;
    bool aside;            // a command prints only its caveat, or why there is no result
    bool tails;            // a text that is shown from its end, until the user scrolls
    bool titled, untitled; // in a command's text, where a table has a title unless it is alone
} Panel;

constexpr int MOST_RANKS = UINT8_MAX + 1;
constexpr int MOST_PANELS = 12;
constexpr int MOST_COLUMNS = 32;

struct Page {
    const char *name, *title;
    Panel panels[MOST_PANELS + 1]; // ends with an empty one
    KindSet needs;
    KindSet main;         // a command fails unless one of these can be read
    const Column *facts;  // the top-level JSON fields; their row is the view's `facts`
    const char *text_key; // under which the JSON also has all that the command prints as text
    void (*prepare)(View *view);
    // Instead, where that takes long; true when it is done. Until then the panels may be listed without
    // facts.
    bool (*prepare_some)(View *view, Deadline deadline);
    void (*details)(const View *view, GPtrArray *keys);
    // For a command that can do with the apps' outlines: adds the keys of those that it needs whole. False
    // if it needs all. `choice` says which rows and columns it is to print.
    bool (*lacks)(const View *view, const Choice *choice, GPtrArray *keys);
    const char *(*copy)(const View *view); // instead of the selected row
    bool about_app;                        // its subject is an app's key
    bool still;                            // it is a text that changes only with its details
    bool needs_rates;                      // a command looks twice
};

// What has to be read for the place, and the keys of its details.
KindSet place_needs(Place place);
void view_details(const View *view, GPtrArray *keys);
// Prepares the view for its page, in whichever way that has. True when it is done; call it no more then.
bool view_prepare(View *view, Deadline deadline);

static inline bool panel_exists(const Panel *panel)
{
    return panel->table || panel->write || panel->charts;
}

static inline Cell text_cell(const char *text, Role role)
{
    return (Cell){.text = text, .number = NAN, .role = role};
}

static inline Cell number_cell(double number, Role role)
{
    return (Cell){.number = number, .role = role};
}

static inline Cell int_cell(int number, Role role)
{
    return number_cell(known_int(number), role);
}

static inline Cell list_cell(const GPtrArray *list, Role role)
{
    return (Cell){.number = NAN, .list = list, .role = role};
}

// The view lasts as long as the report and the arena do.
View view_of_report(const Report *report, Arena *arena, Place place, double now);

Cell column_cell(const View *view, const Column *column, const void *row);
// For people. `width` is for bars and histories; 0 asks for the full text of a command's table.
const char *cell_format(const View *view, const Column *column, Cell cell, int width);
// The shares as a bar, made of the signs that tell their roles apart without colour.
void doc_shares(Doc *doc, const GArray *shares, int width);
const char *share_sign(Role role);
bool column_is_graphic(const Column *column);
bool column_is_numeric(const Column *column);

// The id of a row that is a record.
const char *record_id(const View *view, const void *row);
// Adds every item of `from`.
void rows_add(GPtrArray *rows, const GPtrArray *from);
// Reorders by a small rank, lowest first, and keeps the order within one.
void rows_rank(const View *view, GPtrArray *rows, int (*rank)(const View *view, const void *row));
const void *table_find(const View *view, const Table *table, const char *id);
// For a row whose table opens no page: its columns, one to a line.
extern const Page ROW_PAGE;
void doc_row(Doc *doc, const View *view, const Table *table, const void *row);
void write_row(const View *view, Doc *doc);
Place table_open(const View *view, const Table *table, const void *row);
// The open detail; if it is not there yet or could not be had, NULL and a line that says so.
const Detail *need_detail(Doc *doc, const View *view, DetailType type, const char *subject);
const Detail *view_detail(const View *view, DetailType type, const char *subject);
void want_detail(const View *view, GPtrArray *keys, DetailType type, const char *subject);
const char *format_age(const View *view, double time);
