// Get, list and watch for what apps have deployed, and for Events. Both are worked out app by app.
#include "backend/demo/app_events.h"
#include "backend/demo/chatter.h"
#include "backend/demo/live_json.h"
#include "backend/demo/reply.h"
#include "util/text.h"

constexpr int LOOK_SECONDS = 1;

typedef struct {
    Reply reply;
    const World *world;
    const SimCluster *cluster;
    const ApiPath *path;
    const SimNode *node;   // the one that is named
    const GPtrArray *apps; // that may have something to list
    guint next;            // of those
    bool watches;
    int limit, written;
    double since;     // a watch has heard of all up to then
    double looked_at; // when this pass over the apps began
    double ends_at;
} Listing;

static const SimApp *occupant(const SimCluster *cluster, const char *namespace)
{
    if (namespace)
        EACH (const SimApp, app, cluster->apps)
            if (!app->object.deleted && !app->service->is_parent &&
                text_is(app->service->namespace, namespace))
                return app;
    return NULL;
}

bool workloads_occupy(const SimCluster *cluster, const char *namespace)
{
    return occupant(cluster, namespace);
}

// False if the list is full.
static bool open_item(Emitter *out, Listing *listing, const char *type)
{
    if (listing->watches)
        emit(out, "{'type':'%s','object':", type);
    else if (listing->written == listing->limit)
        return false;
    else if (listing->written > 0)
        emit(out, ",");
    listing->written++;
    return true;
}

static void close_item(Emitter *out, const Listing *listing)
{
    if (listing->watches)
        emit(out, "}\n");
}

static bool is_news(const Listing *listing, double time)
{
    return live_json_version(time) > live_json_version(listing->since);
}

static bool covers(const Listing *listing, const char *namespace)
{
    return !listing->path->namespace || text_is(listing->path->namespace, namespace);
}

static void write_events(Emitter *out, Listing *listing, const SimApp *app, GPtrArray *events)
{
    const double since = fmax(listing->since, listing->world->now - EVENT_SECONDS);
    g_ptr_array_set_size(events, 0);
    if (!listing->cluster->index && covers(listing, app->object.namespace))
        app_events_of_application(out->arena, events, app, since);
    if (app->cluster == listing->cluster && covers(listing, app->service->namespace))
        app_events_of_objects(out->arena, events, app, since);
    EACH (const SimEvent, event, events) {
        const char *const fields[] = {"involvedObject.kind",
                                      event->kind,
                                      "involvedObject.name",
                                      event->name,
                                      "involvedObject.namespace",
                                      event->namespace,
                                      "involvedObject.uid",
                                      event->uid,
                                      "involvedObject.apiVersion",
                                      event->api_version,
                                      "metadata.namespace",
                                      event->namespace,
                                      "reason",
                                      event->reason,
                                      "type",
                                      event->warning ? "Warning" : "Normal",
                                      NULL};
        if (!api_path_selects(listing->path, NULL, fields) ||
            !open_item(out, listing, is_news(listing, event->first_at) ? "ADDED" : "MODIFIED"))
            continue;
        app_events_write(out, event);
        close_item(out, listing);
    }
}

static void write_node(Emitter *out, Listing *listing, const SimNode *node, bool gone)
{
    if (!text_is(node->kind, TYPE_NAMES[listing->path->type].kind) ||
        !is_news(listing, live_json_changed_at(node)))
        return;
    const char *const fields[] = {"metadata.name",
                                  node->name,
                                  "metadata.namespace",
                                  node->app->service->namespace,
                                  "status.phase",
                                  live_json_phase(node),
                                  NULL};
    const bool selected = api_path_selects(listing->path, live_json_labels(out->arena, node), fields);
    const bool added = is_news(listing, node->created_at);
    // Nothing that a selector looks at changes, except the phase of a pod.
    const bool left = !selected && !added && live_json_phase(node) &&
                      api_path_field(listing->path, "status.phase") &&
                      is_news(listing, node->app->health_changed_at);
    if (!(selected || left) || !open_item(out, listing,
                                          gone || left ? "DELETED"
                                          : added      ? "ADDED"
                                                       : "MODIFIED"))
        return;
    live_json_write(out, node);
    close_item(out, listing);
}

static void write_nodes(Emitter *out, Listing *listing, const SimApp *app)
{
    if (!covers(listing, app->service->namespace) ||
        (!is_news(listing, app->tree.written_at) && app->health != HEALTH_DEGRADED))
        return;
    const GPtrArray *nodes = app_nodes_list(out->arena, app);
    EACH (const SimNode, node, nodes)
        write_node(out, listing, node, false);
    if (!listing->since || !nodes->len || !is_news(listing, app->live_since))
        return;
    const GPtrArray *former = app_nodes_former_pods(out->arena, app);
    EACH (const SimNode, pod, former)
        write_node(out, listing, pod, true);
}

// Few apps may have anything to write, so a piece also ends by the time that they take.
static bool write_apps(Emitter *out, Listing *listing)
{
    const guint end = listing->next + (listing->path->type == TYPE_EVENT ? 10000 : 300);
    GPtrArray *events = arena_list(out->arena);
    for (; listing->next < listing->apps->len; listing->next++) {
        const SimApp *app = listing->apps->pdata[listing->next];
        if (out->text->len >= PIECE_SIZE || listing->next == end)
            return false;
        if (app->object.deleted)
            continue;
        if (listing->path->type == TYPE_EVENT)
            write_events(out, listing, app, events);
        else
            write_nodes(out, listing, app);
    }
    return true;
}

static ReplyProgress write_list(Emitter *out, Reply *reply)
{
    Listing *listing = (Listing *)reply;
    const TypeName *type = &TYPE_NAMES[listing->path->type];
    if (!listing->next)
        emit(out,
             "{'apiVersion':'%s','kind':'%sList','metadata':{'resourceVersion':'%" G_GINT64_FORMAT
             "'},'items':[",
             type->api_version, type->kind, live_json_version(listing->world->now));
    if (!write_apps(out, listing))
        return REPLY_MORE;
    emit(out, "]}\n");
    return REPLY_DONE;
}

static ReplyProgress write_changes(Emitter *out, Reply *reply)
{
    Listing *listing = (Listing *)reply;
    if (!listing->next)
        listing->looked_at = listing->world->now;
    if (!write_apps(out, listing))
        return REPLY_MORE;
    listing->next = 0;
    listing->since = listing->looked_at;
    if (listing->world->now < listing->ends_at)
        return REPLY_WAITS;
    emit(out, "{'type':'BOOKMARK','object':{'metadata':{'resourceVersion':'%" G_GINT64_FORMAT "'}}}\n",
         live_json_version(listing->since));
    return REPLY_DONE;
}

static bool is_due(const Reply *reply)
{
    const Listing *listing = (const Listing *)reply;
    return listing->world->now >= (listing->apps->len ? listing->looked_at + LOOK_SECONDS : listing->ends_at);
}

// The watches that stay open all the time must not cost a pass over every app.
static const GPtrArray *apps_to_ask(Arena *arena, const Listing *listing)
{
    const ApiPath *path = listing->path;
    const char *reason = api_path_field(path, "reason");
    if (path->type == TYPE_EVENT && reason && !app_events_know(reason))
        return arena_list(arena);
    const SimApp *app = occupant(listing->cluster, path->namespace);
    if (app)
        return arena_list_of(arena, app);
    if (path->type == TYPE_EVENT && !listing->cluster->index)
        return listing->world->stores[TYPE_APP].all;
    return path->namespace ? arena_list(arena) : listing->cluster->apps;
}

static Reply *reply_with_many(Arena *arena, Listing *listing)
{
    const ApiPath *path = listing->path;
    listing->apps = apps_to_ask(arena, listing);
    listing->limit = text_to_int(api_path_parameter(path, "limit"));
    listing->watches = text_is_true(api_path_parameter(path, "watch"));
    listing->reply.write = write_list;
    if (listing->watches) {
        // Half a step more, so that the version that is made from this time is the same again.
        const double version =
            g_ascii_strtod(text_or(api_path_parameter(path, "resourceVersion"), "0"), NULL);
        listing->since = version > 0 ? fmin((version + 0.5) / G_USEC_PER_SEC, listing->world->now) : 0;
        listing->ends_at = api_path_deadline(path, listing->world->now);
        listing->reply.write = write_changes;
        listing->reply.has_news = is_due;
    }
    return &listing->reply;
}

static ReplyProgress write_object(Emitter *out, Reply *reply)
{
    live_json_write(out, ((const Listing *)reply)->node);
    return REPLY_DONE;
}

static const SimNode *find_node(Arena *arena, const SimCluster *cluster, const ApiPath *path)
{
    const SimApp *app = occupant(cluster, path->namespace);
    const GPtrArray *nodes = app ? app_nodes_list(arena, app) : arena_list(arena);
    EACH (const SimNode, node, nodes)
        if (text_is(node->kind, TYPE_NAMES[path->type].kind) && text_is(node->name, path->name))
            return node;
    return NULL;
}

Reply *workloads_reply(World *world, Arena *arena, const SimCluster *cluster, const ApiPath *path)
{
    Listing *listing = ARENA_NEW(arena, Listing, 1);
    *listing = (Listing){.reply = {.outcome = {.status = HTTP_OK}, .write = write_object},
                         .world = world,
                         .cluster = cluster,
                         .path = path};
    if (!path->name)
        return reply_with_many(arena, listing);
    listing->node = find_node(arena, cluster, path);
    if (!listing->node)
        return reply_not_found(arena, path);
    if (path->type == TYPE_POD && text_is(path->subresource, "log"))
        return chatter_of_app(arena, listing->node, path);
    return path->subresource ? reply_refusal(arena, HTTP_NOT_FOUND, NO_SUCH_PATH) : &listing->reply;
}
