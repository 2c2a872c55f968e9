// The notices, the lights and the table of sources.
#include "view/pages/sources.h"

#include "view/pages/pages.h"

constexpr KindSet KINDS_POLLED = KIND(METRICS) | KIND(REPO_METRICS) | KIND(REDIS) | KIND(CACHE_ENTRY) |
                                 KIND(CACHED_ERROR) | KIND(CLUSTER_HASH) | KIND(REPLICA_AUDIT) |
                                 KIND(VPA_PODS) | KIND(SECRET) | KIND(WORK_LOG) | KINDS_CLUES;

constexpr int ROOMY_WIDTH = 100;

bool source_is_relevant(const Snapshot *snapshot, Kind kind)
{
    const SourceState state = snapshot->sources[kind].state;
    return state != SOURCE_UNASKED && (kind != KIND_FOREIGN_APP || state != SOURCE_ABSENT);
}

static Role state_role(const Snapshot *snapshot, Kind kind)
{
    const SourceState state = snapshot->sources[kind].state;
    if (state == SOURCE_OK)
        return ROLE_GOOD;
    return state <= SOURCE_LOADING || snapshot_knows(snapshot, kind) ? ROLE_DIM
           : snapshot_has(snapshot, kind)                            ? ROLE_WARNING
                                                                     : ROLE_BAD;
}

// Some pods answer, and others do not.
static bool is_partial(const View *view, Kind kind)
{
    if (kind == KIND_METRICS || kind == KIND_REPO_METRICS)
        EACH (const Scrape, scrape, snapshot_list(view->snapshot, kind))
            if (!scrape_is_failing(view->snapshot, scrape))
                return view->snapshot->sources[kind].state > SOURCE_OK;
    return false;
}

static const char *describe(const View *view, Kind kind)
{
    const Source *source = &view->snapshot->sources[kind];
    if (source->state == SOURCE_LOADING)
        return arena_printf(view->arena, "reading %s…", kind_name(kind));
    if (snapshot_knows(view->snapshot, kind))
        return arena_printf(view->arena, "%s: %s", kind_name(kind), source->error);
    if (is_partial(view, kind))
        return arena_printf(view->arena, "no %s from %s", kind_name(kind), source->error);
    const bool old = view->now - source->read_at >= 1 && !source->partial;
    return arena_printf(view->arena, "%s %s%s%s: %s", kind_name(kind), source_state_name(source->state),
                        old ? ", last read " : "", old ? format_age(view, source->read_at) : "",
                        source->error);
}

Span source_notice(const View *view, KindSet kinds)
{
    // Trouble first; then what is being read, or is not installed.
    for (int calm = 0; calm <= 1; calm++) {
        for (Kind kind = 0; kind < KIND_COUNT; kind++) {
            const Role role = state_role(view->snapshot, kind);
            if (kinds_have(kinds, kind) && source_is_relevant(view->snapshot, kind) && role != ROLE_GOOD &&
                (role == ROLE_DIM) == calm)
                return (Span){.role = role, .text = describe(view, kind)};
        }
    }
    for (Kind kind = 0; view->snapshot->replayed && kind < KIND_COUNT; kind++)
        if (kinds_have(kinds & view->place.page->needs, kind) &&
            view->snapshot->sources[kind].state == SOURCE_UNASKED)
            return (Span){.role = ROLE_WARNING,
                          .text =
                              arena_printf(view->arena, "the recording does not hold the %s of this moment",
                                           kind_name(kind))};
    return (Span){};
}

// What is known of Redis is as old as the last scan of its keys.
static double oldest_reading(const Snapshot *snapshot, Kind kind)
{
    return fmin(snapshot->sources[kind].read_at,
                kind == KIND_REDIS ? snapshot->sources[KIND_CACHE_ENTRY].read_at : NAN);
}

static void write_light(const View *view, Doc *doc, const char *name, Kind kind, const char *fine)
{
    const Source *source = &view->snapshot->sources[kind];
    const Role role = state_role(view->snapshot, kind);
    const double seconds =
        view->now - (role == ROLE_GOOD ? oldest_reading(view->snapshot, kind) : source->read_at);
    const char *age = format_duration(view->arena, floor(seconds));
    doc_add(doc, ROLE_DIM, "  %s ", name);
    if (role == ROLE_GOOD && view->width < ROOMY_WIDTH && (fine || seconds < 10))
        doc_put(doc, role, "●");
    else if (role == ROLE_GOOD)
        doc_add(doc, role, "%s%s", role_mark(role), fine ? fine : age);
    else if (is_partial(view, kind))
        doc_add(doc, role, "%spartial", role_mark(role));
    else if (role == ROLE_DIM)
        doc_add(doc, role, "○ …");
    else
        doc_add(doc, role, "%s%s%s%s", role_mark(role), source_state_name(source->state),
                role == ROLE_WARNING ? " " : "", role == ROLE_WARNING ? age : "");
}

void write_source_lights(const View *view, Doc *doc)
{
    int troubled = 0;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        troubled += kinds_have(KINDS_ALL & ~KINDS_POLLED, kind) &&
                    view->snapshot->sources[kind].state > SOURCE_OK && !snapshot_knows(view->snapshot, kind);
    if (troubled && snapshot_knows(view->snapshot, KIND_APP)) {
        doc_add(doc, ROLE_DIM, "  api ");
        doc_add(doc, ROLE_WARNING, "%s%d unread", role_mark(ROLE_WARNING), troubled);
    } else {
        write_light(view, doc, "api", KIND_APP, "live");
    }
    write_light(view, doc, "metrics", KIND_METRICS, NULL);
    write_light(view, doc, "redis", KIND_REDIS, NULL);
    doc_end(doc, NONE);
}

static Kind kind_of(const View *view, const void *row)
{
    return (Kind)((const Source *)row - view->snapshot->sources);
}

static const char *source_id(const View *view, const void *row)
{
    return kind_name(kind_of(view, row));
}

static Cell source_name(const View *view, const void *row)
{
    return text_cell(source_id(view, row), ROLE_PLAIN);
}

static Cell source_state(const View *view, const void *row)
{
    return text_cell(source_state_name(((const Source *)row)->state),
                     state_role(view->snapshot, kind_of(view, row)));
}

static Cell source_error(const View *, const void *row)
{
    return text_cell(((const Source *)row)->error, ROLE_PLAIN);
}

static void list_sources(const View *view, GPtrArray *rows)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (source_is_relevant(view->snapshot, kind))
            g_ptr_array_add(rows, (Source *)&view->snapshot->sources[kind]);
}

static const Column SOURCE_COLUMNS[] = {
    {.key = "name", .title = "source", .get = source_name, .searched = true},
    {.key = "state",
     .title = "state",

     .get = source_state,
     .searched = true,
     .marked = true},
    {.key = "error", .title = "error", .get = source_error, .least = 20, .searched = true},
    {},
};

const Table SOURCES_TABLE = {
    .key = "sources", .title = "Sources", .columns = SOURCE_COLUMNS, .list = list_sources, .id = source_id};

const Page SOURCES_PAGE = {
    .name = "sources", .title = "Sources", .panels = {{.table = &SOURCES_TABLE, .grows = true}}};
