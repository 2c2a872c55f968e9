// The Timeline pane, and the page of one of its entries.
#include "view/pages/timeline.h"

#include "analysis/timeline/timeline.h"
#include "view/pages/pages.h"

constexpr int BEFORE_SECONDS = 10 * MINUTE;
constexpr int AFTER_SECONDS = 1;
constexpr int MOST_BEFORE = 6;
constexpr int MOST_NOTABLE_BEFORE = 4;

const char *format_clock(Arena *arena, double time, double now)
{
    char *text = arena_strdup(arena, format_time(arena, time)), *clock = strchr(text, 'T');
    if (!clock)
        return text;
    *clock++ = ' ';
    clock[strlen(clock) - 1] = '\0';
    return floor(time / DAY) == floor(now / DAY) ? clock : text + strlen("2006-");
}

static Role role_of(const Happening *entry)
{
    static const Role ROLES[] = {[GRAVITY_PLAIN] = ROLE_PLAIN,
                                 [GRAVITY_GOOD] = ROLE_GOOD,
                                 [GRAVITY_WARNING] = ROLE_WARNING,
                                 [GRAVITY_CRITICAL] = ROLE_BAD};
    return entry->kind == HAPPENED_WATCHING && entry->gravity == GRAVITY_PLAIN ? ROLE_ACCENT
                                                                               : ROLES[entry->gravity];
}

static Cell get_time(const View *view, const void *row)
{
    const Happening *entry = row;
    return (Cell){.number = entry->at,
                  .role = entry->inferred ? ROLE_PREDICTED : ROLE_PLAIN,
                  .prefix = entry->inferred ? "~" : NULL,
                  .shown = format_clock(view->arena, entry->at, view->now)};
}

static Cell get_kind(const View *view, const void *row)
{
    const Happening *entry = row;
    Cell cell = text_cell(happening_kind_name(entry->kind), role_of(entry));
    cell.prefix = view->width ? text_or(role_mark(cell.role), "  ") : NULL;
    return cell;
}

static Cell get_subject(const View *view, const void *row)
{
    return text_cell(happening_subject(view->arena, view->fleet, row), ROLE_PLAIN);
}

static Cell get_text_of(const View *view, const void *row)
{
    const Happening *entry = row;
    Cell cell = text_cell(happening_text(view->arena, view->fleet, entry),
                          entry->lasts ? role_of(entry) : ROLE_PLAIN);
    // An entry that has lost its names is on every narrowed timeline.
    const bool narrowed = view->place.page == &TIMELINE_PAGE && view->place.subject;
    cell.prefix = narrowed && entry->count > (int)entry->members->len ? "perhaps: " : NULL;
    return cell;
}

static Cell get_end(const View *view, const void *row)
{
    const Happening *entry = row;
    const bool is_watch = role_of(entry) == ROLE_ACCENT;
    Cell cell = number_cell(entry->cut_short && !is_watch ? NAN : entry->ended_at, ROLE_DIM);
    const char *clock = format_clock(view->arena, entry->ended_at, view->now),
               *span = format_duration(view->arena, floor(entry->ended_at) - floor(entry->at));
    cell.shown = !entry->lasts            ? ""
                 : isnan(entry->ended_at) ? is_watch ? "" : "goes on"
                 : entry->cut_short
                     ? arena_printf(view->arena, "%s %s", is_watch ? "until" : "last seen", clock)
                     : arena_printf(view->arena, "%s, after %s", clock, span);
    cell.brief = entry->lasts && !entry->cut_short && !isnan(entry->ended_at) && view->width < 100
                     ? arena_printf(view->arena, "after %s", span)
                     : NULL;
    return cell;
}

static Cell get_members(const View *view, const void *row)
{
    const Happening *entry = row;
    GPtrArray *names = arena_list(view->arena);
    EACH (char, member, entry->members)
        g_ptr_array_add(names, entry->about_clusters ? member : (char *)key_title(view, member));
    return list_cell(names, ROLE_PLAIN);
}

static Cell get_severity(const View *, const void *row)
{
    const Gravity gravity = ((const Happening *)row)->gravity;
    return text_cell(gravity == GRAVITY_CRITICAL  ? "critical"
                     : gravity == GRAVITY_WARNING ? "warning"
                                                  : "info",
                     ROLE_PLAIN);
}

static const Column TIMELINE_COLUMNS[] = {
    {.key = "at", .title = "UTC", .format = AS_AGE, .get = get_time},
    {.key = "kind", .title = "kind", .get = get_kind, .searched = true},
    {.key = "subject", .get = get_subject, .searched = true},
    {.key = "text", .title = "what", .get = get_text_of, .least = 40, .searched = true},
    {.key = "endedAt", .title = "ended", .format = AS_AGE, .get = get_end, .least = 9},
    {.key = "severity", .get = get_severity},
    {.key = "count", .format = AS_NUMBER, FIELD(Happening, count)},
    {.key = "members", .format = AS_LIST, .get = get_members},
    {.key = "inferred", .format = AS_BOOL, FIELD(Happening, inferred)},
    {},
};

static Concern concern_of(Place place)
{
    return (Concern){.app = text_is(place.part, OF_APP) ? place.subject : NULL,
                     .server = text_is(place.part, OF_CLUSTER) ? place.subject : NULL,
                     .shard = text_is(place.part, OF_SHARD) ? text_to_int(place.subject) : NONE};
}

// A command prints it as a story, and the screen has the news on top.
static void list_timeline(const View *view, GPtrArray *rows)
{
    const GPtrArray *entries = view->facts;
    for (guint i = 0; entries && i < entries->len; i++)
        g_ptr_array_add(rows, entries->pdata[view->width ? entries->len - 1 - i : i]);
}

static const char *entry_id(const View *view, const void *row)
{
    const Happening *entry = row;
    return entry->record.key ? entry->record.key : arena_printf(view->arena, "%.0f %s", entry->at, entry->id);
}

static const char *copy_entry(const View *view, const void *row)
{
    return arena_printf(view->arena, "%s %s", format_time(view->arena, ((const Happening *)row)->at),
                        get_text_of(view, row).text);
}

static void add_entry_apps(const View *view, const void *row, GPtrArray *apps)
{
    const Happening *entry = row;
    for (guint i = 0; entry && !entry->about_clusters && i < entry->members->len; i++)
        if (fleet_app(view->fleet, entry->members->pdata[i]))
            g_ptr_array_add(apps, (FleetApp *)fleet_app(view->fleet, entry->members->pdata[i]));
}

static const char *timeline_caption(const View *view, const GPtrArray *)
{
    const Place *place = &view->place;
    const Cluster *cluster =
        text_is(place->part, OF_CLUSTER) ? fleet_cluster(view->fleet, place->subject) : NULL;
    const double since = timeline_watched_since(view->snapshot),
                 dropped = timeline_dropped_until(view->snapshot);
    const char *whose = !place->subject
                            ? ""
                            : arena_printf(view->arena, "%s %s · ", place->part,
                                           cluster                        ? cluster->name
                                           : text_is(place->part, OF_APP) ? key_title(view, place->subject)
                                                                          : place->subject);
    const char *watched = !isnan(dropped) ? "complete since " : !isnan(since) ? "watched since " : NULL;
    return arena_printf(view->arena, "%s%s%s · ~ is pieced together", whose,
                        text_or(watched, "not watched yet"),
                        watched ? format_clock(view->arena, fmax(since, dropped), view->now) : "");
}

static const Page ENTRY_DETAIL_PAGE;

#define TIMELINE_ROWS                                                                                        \
    .columns = TIMELINE_COLUMNS, .id = entry_id, .copy = copy_entry, .opens = &ENTRY_DETAIL_PAGE

static const Table TIMELINE_TABLE = {.key = "timeline",
                                     .title = "Timeline",
                                     .list = list_timeline,
                                     TIMELINE_ROWS,
                                     .caption = timeline_caption,
                                     .sources = KIND(APP) | KIND(PAST_EVENT),
                                     .empty = "Nothing is known to have happened."};

static Cell get_watched_since(const View *view, const void *)
{
    return number_cell(timeline_watched_since(view->snapshot), ROLE_PLAIN);
}

static Cell get_dropped_until(const View *view, const void *)
{
    return number_cell(timeline_dropped_until(view->snapshot), ROLE_PLAIN);
}

static const Column TIMELINE_FACTS[] = {
    {.key = "watchedSince", .format = AS_AGE, .get = get_watched_since},
    {.key = "droppedUntil", .format = AS_AGE, .get = get_dropped_until},
    {},
};

static bool gather(View *view, Concern concern, Deadline deadline)
{
    const TimelineChoices *choices = view->place.choices;
    const double from = choices ? view->now - choices->since : 0;
    view->work = view->work ? view->work : timeline_begin(view->arena, view->fleet, from, INFINITY, concern);
    view->facts = timeline_work(view->work, deadline);
    return view->facts;
}

static bool prepare_timeline(View *view, Deadline deadline)
{
    return gather(view, concern_of(view->place), deadline);
}

constexpr KindSet KINDS_TIMELINE = KINDS_DOCTOR | KIND(PAST_EVENT);

const Page TIMELINE_PAGE = {.name = "timeline",
                            .title = "Timeline",
                            .panels = {{.table = &TIMELINE_TABLE, .grows = true, .titled = true}},
                            .needs = KINDS_TIMELINE,
                            .main = KIND(APP),
                            .facts = TIMELINE_FACTS,
                            .prepare_some = prepare_timeline,
                            .needs_rates = true};

// What the same apps went through is its effect, and not its cause.
static bool may_be_cause(const Happening *entry, const char *id)
{
    return entry->kind != HAPPENED_STATE && !entry->lasts && !text_is(entry->id, id);
}

// Places are kept for the notable ones, which a busy minute's syncs would crowd out.
static void add_before(const View *view, double time, const char *id, GPtrArray *rows)
{
    const GPtrArray *entries = timeline_work(
        timeline_begin(view->arena, view->fleet, time - BEFORE_SECONDS, time + AFTER_SECONDS, EVERYTHING),
        NO_DEADLINE);
    guint kept = 0;
    EACH (const Happening, entry, entries)
        kept += kept < MOST_NOTABLE_BEFORE && may_be_cause(entry, id) && happening_is_notable(entry);
    for (guint i = entries->len; i-- > 0 && rows->len < MOST_BEFORE;) {
        Happening *entry = entries->pdata[i];
        if (!may_be_cause(entry, id))
            continue;
        kept -= kept && happening_is_notable(entry);
        if (rows->len + kept < MOST_BEFORE)
            g_ptr_array_add(rows, entry);
    }
}

static void list_before_finding(const View *view, GPtrArray *rows)
{
    const Finding *finding = g_hash_table_lookup(view->diagnosis->seen, text_or(view->place.subject, ""));
    if (finding && !view->place.cluster)
        add_before(view, finding->since, finding->id, rows);
}

const Table BEFORE_FINDING_TABLE = {
    .title = "Just before it began", .list = list_before_finding, TIMELINE_ROWS};

static bool prepare_entry(View *view, Deadline deadline)
{
    if (!gather(view, EVERYTHING, deadline))
        return false;
    view->facts = table_find(view, &TIMELINE_TABLE, view->place.subject);
    return true;
}

static void write_happening(const View *view, Doc *doc)
{
    const Happening *entry = view->facts;
    if (!entry) {
        doc_line(doc, ROLE_DIM, "It is no longer known.");
        return;
    }
    doc_field(doc, happening_kind_name(entry->kind), role_of(entry), get_text_of(view, entry).text);
    doc_field(doc, "rule", ROLE_PLAIN, entry->kind == HAPPENED_FINDING ? entry->subject : NULL);
    doc_field(doc, "at", ROLE_PLAIN,
              arena_printf(view->arena, "%s, %s%s", format_time(view->arena, entry->at),
                           format_age(view, entry->at),
                           entry->inferred ? "; pieced together afterwards" : ""));
    doc_field(doc, "the last at", ROLE_PLAIN,
              entry->last_at >= entry->at + 1 ? format_time(view->arena, entry->last_at) : NULL);
    doc_field(doc, "ended", ROLE_PLAIN, text_or(get_end(view, entry).shown, NULL));
    doc_field(doc, "left out", ROLE_WARNING,
              entry->count > (int)entry->members->len
                  ? arena_printf(view->arena, "the names of %d of them were not kept",
                                 entry->count - (int)entry->members->len)
                  : NULL);
}

static void list_before_entry(const View *view, GPtrArray *rows)
{
    const Happening *entry = view->facts;
    if (entry && entry->kind == HAPPENED_FINDING)
        add_before(view, entry->at, entry->id, rows);
}

static void list_entry_apps(const View *view, GPtrArray *rows)
{
    add_entry_apps(view, view->facts, rows);
}

static void list_entry_clusters(const View *view, GPtrArray *rows)
{
    const Happening *entry = view->facts;
    for (guint i = 0; entry && entry->about_clusters && i < entry->members->len; i++)
        if (fleet_cluster(view->fleet, entry->members->pdata[i]))
            g_ptr_array_add(rows, (Cluster *)fleet_cluster(view->fleet, entry->members->pdata[i]));
}

static const Table BEFORE_ENTRY_TABLE = {
    .title = "Just before it began", .list = list_before_entry, TIMELINE_ROWS};
static const Table ENTRY_APPS_TABLE = {
    .title = "Its apps, as they are now", .list = list_entry_apps, APP_ROWS};
static const Table ENTRY_CLUSTERS_TABLE = {
    .title = "Its clusters, as they are now", .list = list_entry_clusters, CLUSTER_ROWS};

static const Page ENTRY_DETAIL_PAGE = {
    .name = "happening",
    .title = "Entry",
    .panels = {{.write = write_happening, .title = "Entry"},
               {.table = &BEFORE_ENTRY_TABLE, .optional = true},
               {.table = &ENTRY_APPS_TABLE, .optional = true, .grows = true, .focused = true},
               {.table = &ENTRY_CLUSTERS_TABLE, .optional = true, .grows = true}},
    .needs = KINDS_TIMELINE,
    .prepare_some = prepare_entry};
