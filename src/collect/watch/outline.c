// Reads the Table, then single apps, and gives way to the list at anything unexpected.
#include "collect/watch/outline.h"

#include "decode/objects.h"
#include "model/model.h"
#include "util/text.h"

// An app that is read singly comes uncompressed, and so costs a slow link as much as twenty of the list.
constexpr int SINGLE_READ_COST = 20;
constexpr int ALWAYS_WORTH_IT = 20;
constexpr int READS_AT_ONCE = 16;
constexpr int URGENT_APPS = 32;
constexpr int QUICK_LIST = 300;
constexpr int LONGEST_HOLD = 1;

typedef struct {
    Outline *outline;
    const char *key;
    Handle request;
} Reading;

struct Outline {
    Connection *connection;
    OutlineMode mode;
    Arena *arena;

    Handle request;
    Splitter *splitter;
    AppColumns columns;
    int column_count;
    double asked_at; // NAN until the Table is asked for

    GPtrArray *readings;
    guint next, unanswered;
};

Outline *outline_new(Connection *connection)
{
    Arena *arena = arena_new(512);
    Outline *outline = ARENA_NEW(arena, Outline, 1);
    *outline =
        (Outline){.connection = connection,
                  .arena = arena,
                  .columns = {.name = NONE, .sync = NONE, .health = NONE, .revision = NONE, .project = NONE},
                  .asked_at = NAN,
                  .readings = arena_list(arena)};
    return outline;
}

void outline_free(Outline *outline)
{
    splitter_free(outline->splitter);
    arena_free(outline->arena);
}

void outline_set_mode(Outline *outline, OutlineMode mode)
{
    outline->mode = mode;
}

static void stop_reading(Outline *outline)
{
    connection_cancel(outline->connection, &outline->request);
    EACH (Reading, reading, outline->readings)
        connection_cancel(outline->connection, &reading->request);
    outline->next = outline->readings->len;
    outline->unanswered = 0;
    connection_wake(outline->connection);
}

// What has been read stays until the list replaces it.
static void give_way(Outline *outline)
{
    stop_reading(outline);
    if (outline->mode == OUTLINE_ONLY) {
        model_confirm(outline->connection->model, KIND_APP, NAN);
        model_report(outline->connection->model, KIND_APP, SOURCE_LOADING, NULL);
    }
    outline->mode = OUTLINE_FIRST;
}

static void note_column(Outline *outline, const char *name)
{
    AppColumns *columns = &outline->columns;
    int *place = text_is(name, "Name")            ? &columns->name
                 : text_is(name, "Sync Status")   ? &columns->sync
                 : text_is(name, "Health Status") ? &columns->health
                 : text_is(name, "Revision")      ? &columns->revision
                 : text_is(name, "Project")       ? &columns->project
                                                  : NULL;
    if (place)
        *place = outline->column_count;
    outline->column_count++;
}

static bool has_columns(const Outline *outline)
{
    return outline->columns.name != NONE && outline->columns.sync != NONE && outline->columns.health != NONE;
}

// The definitions of the columns come first, and then the rows.
static bool take_item(void *context, const cJSON *item)
{
    Outline *outline = context;
    Model *model = outline->connection->model;
    if (json_text(item, "name")) {
        note_column(outline, json_text(item, "name"));
        return true;
    }
    App *app = has_columns(outline)
                   ? decode_app_outline(model_namespace(model), json_at(item, "cells"), outline->columns)
                   : NULL;
    if (app && model_get(model, KIND_APP, app->record.key))
        record_free(app);
    else if (app)
        connection_put(outline->connection, KIND_APP, app);
    return app;
}

static void want(Outline *outline, const char *key)
{
    Reading *reading = ARENA_NEW(outline->arena, Reading, 1);
    *reading = (Reading){.outline = outline, .key = arena_strdup(outline->arena, key)};
    g_ptr_array_add(outline->readings, reading);
}

static void want_the_worst(Outline *outline)
{
    const GPtrArray *apps = model_list(outline->connection->model, KIND_APP);
    for (int rank = 0; apps->len > QUICK_LIST && rank < OUTLINE_RANK_CALM; rank++)
        EACH (const App, app, apps)
            if (app->outline && app_outline_rank(app) == rank && outline->readings->len < URGENT_APPS)
                want(outline, app->record.key);
}

static void on_table_done(void *context, const Outcome *outcome)
{
    Outline *outline = context;
    g_autoptr(Arena) scratch = arena_new(KIB);
    outline->request = 0;
    connection_wake(outline->connection);
    if (outcome->error && !outcome->status && outline->mode == OUTLINE_ONLY) {
        // The list would wait as long in vain.
        model_report(outline->connection->model, KIND_APP, state_of_failure(outcome), outcome->error);
    } else if (outcome->error || !has_columns(outline) || !splitter_envelope(outline->splitter, scratch)) {
        give_way(outline);
    } else if (outline->mode == OUTLINE_FIRST) {
        want_the_worst(outline);
    }
}

static void on_table_data(void *context, const char *bytes, size_t size)
{
    Outline *outline = context;
    if (!splitter_feed(outline->splitter, bytes, size))
        give_way(outline);
}

static void ask_for_table(Outline *outline)
{
    Connection *connection = outline->connection;
    const char *path = arena_printf(
        outline->arena, "%s?includeObject=None&resourceVersion=0",
        api_path(outline->arena, ARGO_API, model_namespace(connection->model), "applications", NULL));
    outline->asked_at = connection_now(connection);
    outline->splitter = splitter_new(SPLIT_LIST, NULL, take_item, outline);
    outline->request = connection_table(
        connection, path, (Sink){.data = on_table_data, .done = on_table_done, .context = outline});
}

static void on_app(void *context, const cJSON *object, const Outcome *outcome)
{
    Reading *reading = context;
    Outline *outline = reading->outline;
    Connection *connection = outline->connection;
    const App *known = model_get(connection->model, KIND_APP, reading->key);
    reading->request = 0;
    outline->unanswered--;
    connection_wake(connection);
    if (!known || !known->outline)
        return;
    App *app =
        object
            ? decode_app(&(Decoding){.object = object, .now = connection_now(connection), .first_list = true})
            : NULL;
    if (app) {
        app->early = true;
        connection_put(connection, KIND_APP, app);
    } else if (outcome->kind == ERROR_NOT_FOUND) {
        connection_remove(connection, KIND_APP, reading->key);
    } else {
        give_way(outline);
    }
}

static void start_reading(Outline *outline, Reading *reading)
{
    g_autoptr(Arena) scratch = arena_new(512);
    const Record names = app_names(scratch, reading->key);
    const char *path = arena_printf(scratch, "%s?resourceVersion=0",
                                    api_path(scratch, ARGO_API, names.namespace, "applications", names.name));
    outline->unanswered++;
    reading->request = connection_json(outline->connection, &(ApiRequest){.method = HTTP_GET, .path = path},
                                       on_app, reading);
}

static bool is_early(const Record *record, const void *)
{
    return ((const App *)record)->early;
}

void outline_update(Outline *outline)
{
    Connection *connection = outline->connection;
    Model *model = connection->model;
    if (outline->mode == OUTLINE_NONE || !connection_needs(connection, KIND_APP))
        return;
    const SourceState state = model_source(model, KIND_APP)->state;
    if (outline->mode == OUTLINE_FIRST && state == SOURCE_OK) {
        stop_reading(outline);
        model_sweep(model, KIND_APP, is_early, NULL);
        outline->mode = OUTLINE_NONE;
        return;
    }
    if (isnan(outline->asked_at))
        ask_for_table(outline);
    while (outline->next < outline->readings->len && outline->unanswered < READS_AT_ONCE)
        start_reading(outline, outline->readings->pdata[outline->next++]);
    if (outline->mode == OUTLINE_ONLY && state == SOURCE_LOADING && !outline->request &&
        !outline->unanswered) {
        model_confirm(model, KIND_APP, outline->asked_at);
        model_report(model, KIND_APP, SOURCE_OK, NULL);
    }
}

bool outline_holds_list(const Outline *outline)
{
    return outline->mode == OUTLINE_ONLY ||
           (outline->request && !connection_due(outline->connection, outline->asked_at + LONGEST_HOLD));
}

void outline_complete(Outline *outline, const GPtrArray *keys)
{
    Model *model = outline->connection->model;
    if (outline->mode != OUTLINE_ONLY || (keys && !keys->len))
        return;
    if (!keys || keys->len > MAX(ALWAYS_WORTH_IT, model_list(model, KIND_APP)->len / SINGLE_READ_COST)) {
        give_way(outline);
    } else {
        EACH (const char, key, keys)
            want(outline, key);
    }
    model_report(model, KIND_APP, SOURCE_LOADING, NULL);
    connection_wake(outline->connection);
}
