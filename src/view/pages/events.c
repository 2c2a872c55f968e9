// The Events of an app and of its resources, in one list.
#include "view/core/managed.h"
#include "view/pages/pages.h"
#include "view/pages/resources.h"

constexpr int MOST_NAMESPACES = 20;

typedef struct {
    const char *server; // of the app's resources; NULL if that is not known
    const char *own;    // the subject of the Application's own; NULL for a page about one resource
    GPtrArray *subjects;
    const GPtrArray *scope;
    guint namespaces;
} Reading;

// Pods are named after what has made them, so a few beginnings stand for all names, also for those to come.
static const char *join_stems(Arena *arena, GPtrArray *names)
{
    GString *stems = arena_string(arena);
    const char *last = NULL;
    g_ptr_array_sort(names, text_compare_items);
    EACH (const char, name, names)
        if (!last || !g_str_has_prefix(name, last))
            g_string_append_printf(stems, "%s%s", stems->len ? "," : "", last = name);
    return stems->str;
}

static Reading plan_reading(const View *view)
{
    Arena *arena = view->arena;
    const Record app = app_names(arena, view->place.subject);
    Reading reading = {.server = need_server(doc_new(arena), view),
                       .subjects = arena_list(arena),
                       .scope = resources_in_scope(view)};
    if (!view->place.part) {
        reading.own = arena_printf(
            arena, IN_CLUSTER_SERVER "\n%s\ninvolvedObject.kind=Application,involvedObject.name=%s\n%s",
            app.namespace, app.name, app.name);
        g_ptr_array_add(reading.subjects, (char *)reading.own);
    }
    GHashTable *names = arena_map(arena);
    GPtrArray *namespaces = arena_list(arena);
    // The Events of what has no namespace are in "default".
    EACH (const ResourceRow, row, reading.scope) {
        GPtrArray *neighbours = arena_list_at(arena, names, text_or(row->ref->namespace, "default"));
        if (!neighbours->len)
            g_ptr_array_add(namespaces, (char *)text_or(row->ref->namespace, "default"));
        g_ptr_array_add(neighbours, (char *)row->ref->name);
    }
    reading.namespaces = namespaces->len;
    EACH (const char, namespace, namespaces)
        if (reading.server && namespace_index < MOST_NAMESPACES)
            g_ptr_array_add(reading.subjects,
                            arena_printf(arena, "%s\n%s\n\n%s", reading.server, namespace,
                                         join_stems(arena, g_hash_table_lookup(names, namespace))));
    return reading;
}

static const char *name_of(Arena *arena, const char *kind, const char *namespace, const char *name)
{
    return arena_printf(arena, "%s %s/%s", kind, namespace, name);
}

// A pod that has gone is known by the name of what has made it.
static bool is_about(Arena *arena, GHashTable *known, const ResourceRef *object)
{
    if (g_hash_table_contains(known, name_of(arena, object->kind, object->namespace, object->name)))
        return true;
    const char *dash = strrchr(object->name, '-');
    if (!dash || !text_is(object->kind, "Pod"))
        return false;
    static const char *const MAKERS[] = {"ReplicaSet", "StatefulSet", "DaemonSet", "Job"};
    const char *maker = arena_strndup(arena, object->name, (size_t)(dash - object->name));
    for (size_t i = 0; i < G_N_ELEMENTS(MAKERS); i++)
        if (g_hash_table_contains(known, name_of(arena, MAKERS[i], object->namespace, maker)))
            return true;
    return false;
}

static int newest_first(const void *a, const void *b)
{
    return compare_numbers(fmax((*(const Event *const *)b)->at, 0), fmax((*(const Event *const *)a)->at, 0));
}

static void list_events(const View *view, GPtrArray *rows)
{
    const Reading reading = plan_reading(view);
    GHashTable *known = arena_map(view->arena);
    EACH (const ResourceRow, row, reading.scope)
        g_hash_table_add(known,
                         (char *)name_of(view->arena, row->ref->kind, row->ref->namespace, row->ref->name));
    EACH (const char, subject, reading.subjects) {
        const Detail *detail = view_detail(view, DETAIL_EVENTS, subject);
        if (detail && !detail->error)
            EACH (Event, event, detail->events)
                if (subject == reading.own || is_about(view->arena, known, &event->object))
                    g_ptr_array_add(rows, event);
    }
    g_ptr_array_sort(rows, newest_first);
}

// A list with a part missing must not pass for the whole.
static void write_gaps(const View *view, Doc *doc)
{
    const Reading reading = plan_reading(view);
    const Detail *tree = view_detail(view, DETAIL_TREE, view->place.subject);
    GPtrArray *gaps = arena_list(view->arena);
    if (!need_app_detail(doc, view))
        return;
    if (tree && tree->error)
        g_ptr_array_add(gaps,
                        arena_printf(view->arena,
                                     "those of its pods are missing, as the cache does not name them: %s",
                                     tree->error));
    if (!reading.server || reading.namespaces > MOST_NAMESPACES)
        g_ptr_array_add(gaps, arena_strdup(view->arena, reading.server ? "only 20 of its namespaces are read"
                                                                       : "the app's cluster is not known"));
    const char *last = NULL;
    EACH (const char, subject, reading.subjects) {
        const Detail *detail = view_detail(view, DETAIL_EVENTS, subject);
        if (!detail && !doc->lines->len)
            doc_line(doc, ROLE_DIM, "Reading…");
        if (detail && detail->error && !text_is(detail->error, last))
            g_ptr_array_add(gaps, arena_printf(view->arena, "those of %s cannot be read: %s",
                                               subject == reading.own ? "the app itself" : "its resources",
                                               last = detail->error));
    }
    EACH (const char, gap, gaps)
        doc_line(doc, ROLE_WARNING, "%s%s", role_mark(ROLE_WARNING), gap);
    doc->caveat = text_or(text_join(view->arena, gaps, gaps->len), NULL);
    doc->status = gaps->len ? STATUS_PARTIAL : STATUS_FINE;
}

static Cell event_type(const View *, const void *row)
{
    const char *type = ((const Event *)row)->type;
    return text_cell(type, text_is(type, "Warning") ? ROLE_WARNING : ROLE_DIM);
}

static Cell event_object(const View *view, const void *row)
{
    const ResourceRef *object = &((const Event *)row)->object;
    Cell cell = text_cell(resource_title(view->arena, object), ROLE_PLAIN);
    cell.brief = arena_printf(view->arena, "%s/%s", object->kind, object->name);
    return cell;
}

static Cell event_reason(const View *view, const void *row)
{
    const Role role = event_type(view, row).role;
    return (Cell){.text = ((const Event *)row)->reason,
                  .number = NAN,
                  .role = role == ROLE_DIM ? ROLE_PLAIN : role,
                  .prefix = view->width ? role_mark(role) : NULL};
}

static const Column EVENT_COLUMNS[] = {
    {.key = "at", .title = "last", .format = AS_AGE, FIELD(Event, at)},
    {.key = "type", .title = "type", .get = event_type, .spare = 4, .searched = true},
    {.key = "reason", .title = "reason", .get = event_reason, .least = 10, .searched = true},
    {.key = "object", .title = "object", .get = event_object, .least = 18, .searched = true},
    {.key = "count", .title = "times", .format = AS_NUMBER, FIELD(Event, count), .spare = 5},
    {.key = "message",
     .title = "message",
     FIELD(Event, message),
     .least = 30,
     .wordy = true,
     .searched = true},
    {},
};

static const char *event_id(const View *, const void *row)
{
    return ((const Event *)row)->uid;
}

static const char *events_caption(const View *view, const GPtrArray *rows)
{
    const Reading reading = plan_reading(view);
    const char *last = reading.subjects->len ? reading.subjects->pdata[reading.subjects->len - 1] : "";
    const char *access =
        reading.server ? describe_access(view, reading.server, view_detail(view, DETAIL_EVENTS, last)) : NULL;
    return arena_printf(view->arena, "%s · %u%s%s", describe_scope(view), rows->len, access ? " · " : "",
                        text_or(access, ""));
}

static void events_details(const View *view, GPtrArray *keys)
{
    want_resources(view, keys);
    // Until the tree is there, the names are not all known.
    if (!view_detail(view, DETAIL_TREE, view->place.subject) || !view_app_detail(view))
        return;
    const Reading reading = plan_reading(view);
    EACH (const char, subject, reading.subjects)
        want_detail(view, keys, DETAIL_EVENTS, subject);
}

static Place open_event(const View *view, const void *row);

static const Table EVENTS_TABLE = {.key = "events",
                                   .title = "Events",
                                   .columns = EVENT_COLUMNS,
                                   .list = list_events,
                                   .id = event_id,
                                   .open = open_event,
                                   .caption = events_caption,
                                   .empty = "There are none. Kubernetes keeps Events for an hour."};

static void write_event(const View *view, Doc *doc)
{
    View all = *view;
    all.place.part = NULL;
    const void *event = table_find(&all, &EVENTS_TABLE, view->place.part);
    if (event)
        doc_row(doc, view, &EVENTS_TABLE, event);
    else
        doc_line(doc, ROLE_DIM, "It is being read, or is gone.");
}

static void event_details(const View *view, GPtrArray *keys)
{
    View all = *view;
    all.place.part = NULL;
    events_details(&all, keys);
}

static Place open_event(const View *view, const void *row)
{
    static const Page EVENT_PAGE = {.name = "event",
                                    .title = "Event",
                                    .panels = {{.write = write_event, .title = "Event", .grows = true}},
                                    .needs = KIND(REDIS) | KINDS_FLEET,
                                    .details = event_details};
    return (Place){.page = &EVENT_PAGE, .subject = view->place.subject, .part = event_id(view, row)};
}

const Page EVENTS_PAGE = {
    .name = "events",
    .title = "Events",
    .panels = {{.write = write_gaps, .optional = true, .aside = true},
               {.table = &EVENTS_TABLE, .grows = true, .focused = true, .untitled = true}},
    .needs = KIND(REDIS) | KINDS_FLEET,
    .main = KIND(APP),
    .details = events_details,
    .about_app = true,
};
