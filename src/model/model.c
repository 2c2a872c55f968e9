// Changes records, publishes snapshots, and frees a record when the last snapshot that has it is gone.
//
// Counting references record by record would cost each snapshot a pass over all of them. Instead the records
// that leave between two snapshots are put together, and each snapshot keeps all such groups after it alive.
#include "model/model.h"

#include "util/text.h"

typedef struct Departures {
    int references; // of the snapshot that was published before them, of the group before them, of the model
    GPtrArray *records;
    struct Departures *later;
} Departures;

typedef struct {
    Snapshot snapshot;
    int references;
    Arena *arena; // it lives there itself, with its texts and its references to the lists
    Departures *departures;
} Published;

struct Model {
    Snapshot present; // its lists are brought up to date by model_peek
    Arena *arena;     // of the texts that say which installation it is
    Store *stores[KIND_COUNT];
    uint64_t changed_at[KIND_COUNT];
    uint64_t published; // the serial of the last snapshot
    Departures *departures;
};

static Departures *departures_new(int references)
{
    Departures *departures = g_new(Departures, 1);
    *departures =
        (Departures){.references = references, .records = g_ptr_array_new_with_free_func(record_free)};
    return departures;
}

static void departures_unref(Departures *departures)
{
    while (departures && --departures->references == 0) {
        Departures *later = departures->later;
        g_ptr_array_unref(departures->records);
        g_free(departures);
        departures = later;
    }
}

static void retire(void *context, Record *record)
{
    Model *model = context;
    if (record->serial > model->published)
        record_free(record);
    else
        g_ptr_array_add(model->departures->records, record);
}

static Snapshot with_own_texts(Arena *arena, Snapshot snapshot)
{
    const char **texts[] = {&snapshot.context, &snapshot.context_options, &snapshot.namespace,
                            &snapshot.read_only, &snapshot.only_app};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    GPtrArray *installations = arena_list(arena);
    for (guint i = 0; snapshot.installations && i < snapshot.installations->len; i++)
        g_ptr_array_add(installations, arena_strdup(arena, snapshot.installations->pdata[i]));
    snapshot.installations = installations;
    return snapshot;
}

Model *model_new(const Snapshot *identity)
{
    Arena *arena = arena_new(sizeof(Model) + KIB);
    Model *model = ARENA_NEW(arena, Model, 1);
    *model =
        (Model){.present = with_own_texts(arena, *identity), .arena = arena, .departures = departures_new(1)};
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        model->stores[kind] = store_new(retire, model);
        model->present.sources[kind] = (Source){.read_at = NAN};
    }
    return model;
}

void model_free(Model *model)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        store_free(model->stores[kind]);
        g_free((char *)model->present.sources[kind].error);
    }
    departures_unref(model->departures);
    arena_free(model->arena);
}

const Snapshot *model_peek(Model *model)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        model_list(model, kind);
    return &model->present;
}

const Snapshot *model_publish(Model *model, double now)
{
    Arena *arena = arena_new(sizeof(Published) + 2 * KIB);
    Published *published = ARENA_NEW(arena, Published, 1);
    *published = (Published){.snapshot = with_own_texts(arena, *model_peek(model)),
                             .references = 1,
                             .arena = arena,
                             .departures = departures_new(3)};
    Snapshot *snapshot = &published->snapshot;
    snapshot->taken_at = now;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        snapshot->sources[kind].error = arena_strdup(arena, snapshot->sources[kind].error);
        arena_own(arena, g_ptr_array_ref(store_list(model->stores[kind])), (GDestroyNotify)g_ptr_array_unref);
    }
    Departures *earlier = model->departures;
    model->departures = earlier->later = published->departures;
    model->published = snapshot->serial;
    departures_unref(earlier);
    return snapshot;
}

const Snapshot *model_publish_as(Model *model, const Snapshot *head)
{
    Published *published = (Published *)model_publish(model, head->taken_at);
    Snapshot snapshot = with_own_texts(published->arena, *head);
    snapshot.serial = published->snapshot.serial;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        snapshot.records[kind] = published->snapshot.records[kind];
        snapshot.sources[kind].error = arena_strdup(published->arena, head->sources[kind].error);
    }
    published->snapshot = snapshot;
    return &published->snapshot;
}

const Snapshot *snapshot_ref(const Snapshot *snapshot)
{
    ((Published *)snapshot)->references++;
    return snapshot;
}

void snapshot_unref(const Snapshot *snapshot)
{
    Published *published = (Published *)snapshot;
    if (!published || --published->references > 0)
        return;
    departures_unref(published->departures);
    arena_free(published->arena);
}

const void *model_get(const Model *model, Kind kind, const char *key)
{
    return store_get(model->stores[kind], key);
}

const GPtrArray *model_list(Model *model, Kind kind)
{
    return model->present.records[kind] = store_list(model->stores[kind]);
}

const void *model_only(Model *model, Kind kind)
{
    model_list(model, kind);
    return snapshot_only(&model->present, kind);
}

const Source *model_source(const Model *model, Kind kind)
{
    return &model->present.sources[kind];
}

const char *model_namespace(const Model *model)
{
    return model->present.namespace;
}

bool model_has(const Model *model, Kind kind)
{
    return snapshot_has(&model->present, kind);
}

bool model_settled(const Model *model, KindSet kinds)
{
    return snapshot_settled(&model->present, kinds);
}

uint64_t model_serial(const Model *model)
{
    return model->present.serial;
}

KindSet model_changes_since(const Model *model, const Snapshot *snapshot)
{
    KindSet changes = 0;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        changes |= model->changed_at[kind] > snapshot->serial ? kind_alone(kind) : 0;
    return changes;
}

static uint64_t note_change(Model *model, Kind kind)
{
    return model->changed_at[kind] = ++model->present.serial;
}

void model_put(Model *model, Kind kind, void *record, double read_at)
{
    Record *head = record;
    head->read_at = read_at;
    head->serial = note_change(model, kind);
    store_put(model->stores[kind], head);
}

void model_remove(Model *model, Kind kind, const char *key)
{
    if (store_remove(model->stores[kind], key))
        note_change(model, kind);
}

static bool is_any(const Record *, const void *)
{
    return true;
}

void model_sweep(Model *model, Kind kind, RecordTest *goes, const void *context)
{
    if (store_sweep(model->stores[kind], goes ? goes : is_any, context))
        note_change(model, kind);
}

void model_forget(Model *model, Kind kind)
{
    model_sweep(model, kind, NULL, NULL);
    model_confirm(model, kind, NAN);
    model_report(model, kind, SOURCE_UNASKED, NULL);
}

static void set_source(Model *model, Kind kind, SourceState state, const char *error, bool partial)
{
    Source *source = &model->present.sources[kind];
    g_autoptr(Arena) scratch = arena_new(0);
    error = text_keep(scratch, error);
    if (source->state == state && text_is(source->error, error))
        return;
    g_free((char *)source->error);
    *source =
        (Source){.state = state, .error = g_strdup(error), .partial = partial, .read_at = source->read_at};
    note_change(model, kind);
}

void model_report(Model *model, Kind kind, SourceState state, const char *error)
{
    const bool stale = state == SOURCE_FAILED && model_has(model, kind);
    set_source(model, kind, stale ? SOURCE_STALE : state, error, false);
}

void model_report_part(Model *model, Kind kind, const char *error)
{
    set_source(model, kind, SOURCE_DENIED, error, true);
}

void model_confirm(Model *model, Kind kind, double time)
{
    model->present.sources[kind].read_at = time;
}

void model_set_namespace(Model *model, const char *namespace)
{
    model->present.namespace = arena_strdup(model->arena, namespace);
    note_change(model, KIND_APP);
}

void model_add_installation(Model *model, const char *namespace)
{
    GPtrArray *installations = (GPtrArray *)model->present.installations;
    if (g_ptr_array_find_with_equal_func(installations, namespace, g_str_equal, NULL))
        return;
    g_ptr_array_add(installations, arena_strdup(model->arena, namespace));
    g_ptr_array_sort(installations, text_compare_items);
}
