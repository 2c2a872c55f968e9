// The simulated Kubernetes API: discovery, get, list, watch and patch.
#include "backend/demo/app_patch.h"
#include "backend/demo/pod_json.h"
#include "backend/demo/reply.h"
#include "backend/demo/shards.h"
#include "util/text.h"

typedef struct {
    Reply reply;
    World *world;
    const ApiPath *path;
    Object *object; // the one that is named
    int limit, written;
    guint next;    // of a list
    guint version; // that a list started at, or a watch has reached
    double ends_at;
} ApiQuery;

static bool selects(const ApiQuery *query, const Object *object)
{
    const char *const fields[] = {"metadata.namespace",
                                  object->namespace,
                                  "metadata.name",
                                  object->name,
                                  "status.phase",
                                  object->type == TYPE_POD ? pod_json_phase((const SimPod *)object) : NULL,
                                  NULL};
    return (!query->path->namespace || text_is(query->path->namespace, object->namespace)) &&
           api_path_selects(query->path, object->labels, fields);
}

static ReplyProgress write_object(Emitter *out, Reply *reply)
{
    world_write(out, ((const ApiQuery *)reply)->object);
    return REPLY_DONE;
}

static ReplyProgress write_list(Emitter *out, Reply *reply)
{
    ApiQuery *query = (ApiQuery *)reply;
    const GPtrArray *all = query->world->stores[query->path->type].all;
    if (!query->next)
        emit(out, "{'apiVersion':'%s','kind':'%sList','metadata':{'resourceVersion':'%u'},'items':[",
             TYPE_NAMES[query->path->type].api_version, TYPE_NAMES[query->path->type].kind, query->version);
    while (query->next < all->len && query->written != query->limit) {
        if (out->text->len >= PIECE_SIZE)
            return REPLY_MORE;
        const Object *object = all->pdata[query->next++];
        if (object->deleted || !selects(query, object))
            continue;
        if (query->written > 0)
            emit(out, ",");
        query->written++;
        world_write(out, object);
    }
    emit(out, "]}\n");
    return REPLY_DONE;
}

static GTreeNode *first_unseen(const ApiQuery *query)
{
    return g_tree_upper_bound(query->world->stores[query->path->type].by_version,
                              GUINT_TO_POINTER(query->version));
}

// NULL if the watcher has never had the object, and is not to get it.
static const char *event_type(const ApiQuery *query, const Object *object, bool known)
{
    if (selects(query, object))
        return object->deleted ? "DELETED" : known ? "MODIFIED" : "ADDED";
    // Nothing that a selector looks at changes, except the phase of a pod.
    return object->type == TYPE_POD && *query->path->fields && known ? "DELETED" : NULL;
}

static ReplyProgress write_events(Emitter *out, Reply *reply)
{
    ApiQuery *query = (ApiQuery *)reply;
    const guint heard = query->version;
    for (GTreeNode *node = first_unseen(query); node; node = g_tree_node_next(node)) {
        if (out->text->len >= PIECE_SIZE)
            return REPLY_MORE;
        const Object *object = g_tree_node_value(node);
        const char *type = event_type(query, object, object->first_version <= heard);
        query->version = object->version;
        if (!type)
            continue;
        emit(out, "{'type':'%s','object':", type);
        world_write(out, object);
        emit(out, "}\n");
    }
    if (query->world->now < query->ends_at)
        return REPLY_WAITS;
    emit(out, "{'type':'BOOKMARK','object':{'metadata':{'resourceVersion':'%u'}}}\n", query->world->version);
    return REPLY_DONE;
}

static bool has_events(const Reply *reply)
{
    const ApiQuery *query = (const ApiQuery *)reply;
    return query->world->now >= query->ends_at || first_unseen(query);
}

static ReplyProgress write_review(Emitter *out, Reply *)
{
    emit(out, "{'apiVersion':'authentication.k8s.io/v1','kind':'SelfSubjectReview',"
              "'status':{'userInfo':{'username':'demo','groups':['system:authenticated']}}}");
    return REPLY_DONE;
}

static ReplyProgress write_discovery(Emitter *out, Reply *reply)
{
    const char *api_version = ((const ApiQuery *)reply)->path->api_version;
    emit(out, "{'kind':'APIResourceList','apiVersion':'v1','groupVersion':'%s','resources':[", api_version);
    for (ObjectType type = 0; type < TYPE_COUNT; type++) {
        const TypeName *name = &TYPE_NAMES[type];
        if (!text_is(name->api_version, api_version))
            continue;
        emit_next(
            out,
            "{'name':'%s','singularName':'%s','namespaced':true,'kind':'%s','verbs':['get','list','watch']}",
            name->plural, (char *)arena_own(out->arena, g_ascii_strdown(name->kind, -1), g_free), name->kind);
        if (type == TYPE_POD)
            emit(out,
                 ",{'name':'pods/log','singularName':'','namespaced':true,'kind':'Pod','verbs':['get']}");
    }
    emit(out, "]}");
    return REPLY_DONE;
}

static Reply *reply_with_many(ApiQuery *query)
{
    const ApiPath *path = query->path;
    query->limit = text_to_int(api_path_parameter(path, "limit"));
    query->reply.write = write_list;
    if (text_is_true(api_path_parameter(path, "watch"))) {
        query->version = (guint)MAX(0, text_to_int(api_path_parameter(path, "resourceVersion")));
        query->ends_at = api_path_deadline(path, query->world->now);
        query->reply.write = write_events;
        query->reply.has_news = has_events;
    }
    return &query->reply;
}

static Reply *patch_app(ApiQuery *query, const ApiRequest *request)
{
    SimApp *app = (SimApp *)query->object;
    query->reply.outcome = app_patch_apply(app, request->patch_type, request->body);
    if (query->reply.outcome.error)
        query->reply.write = NULL;
    else
        query->reply.unattended = !shards_serve(app);
    return &query->reply;
}

// Only Argo CD's own cluster has its kinds.
static bool has_api(const SimCluster *cluster, const char *api_version)
{
    if (cluster->index && text_is(api_version, TYPE_NAMES[TYPE_APP].api_version))
        return false;
    for (ObjectType type = 0; type < TYPE_COUNT; type++)
        if (text_is(TYPE_NAMES[type].api_version, api_version))
            return true;
    return false;
}

static Reply *reply_at_home(Arena *arena, ApiQuery *query, const ApiRequest *request)
{
    World *world = query->world;
    const ApiPath *path = query->path;
    const SimCluster *home = world->clusters->pdata[0];
    const bool is_argo = text_is(path->api_version, TYPE_NAMES[TYPE_APP].api_version);
    if (path->type == TYPE_EVENT || (!is_argo && workloads_occupy(home, path->namespace)))
        return workloads_reply(world, arena, home, path);
    if (!path->name)
        return reply_with_many(query);
    query->object = world_find(world, path->type, path->namespace, path->name);
    if (!query->object)
        return reply_not_found(arena, path);
    if (path->type == TYPE_POD && text_is(path->subresource, "log"))
        return pod_log_reply(arena, (const SimPod *)query->object, path);
    if (path->subresource)
        return reply_refusal(arena, HTTP_NOT_FOUND, NO_SUCH_PATH);
    query->reply.write = write_object;
    return request->method == HTTP_PATCH ? patch_app(query, request) : &query->reply;
}

Reply *apiserver_reply(World *world, Arena *arena, const SimCluster *cluster, const ApiRequest *request)
{
    const ApiPath *path = api_path_read(arena, request->path);
    if (!path)
        return reply_refusal(arena, 400, "the query is malformed");
    ApiQuery *query = ARENA_NEW(arena, ApiQuery, 1);
    *query = (ApiQuery){.reply = {.outcome = {.status = HTTP_OK}, .write = write_review},
                        .world = world,
                        .path = path,
                        .version = world->version};
    if (request->method == HTTP_POST && text_is(path->plural, "selfsubjectreviews"))
        return &query->reply;
    if (!has_api(cluster, path->api_version) || (path->plural && path->type == TYPE_COUNT))
        return reply_refusal(arena, HTTP_NOT_FOUND, NO_SUCH_PATH);
    if (request->method != HTTP_GET &&
        (request->method != HTTP_PATCH || path->type != TYPE_APP || !path->name))
        return reply_refusal(arena, 405, "the demo takes no writes but patches of Applications");
    if (request->as_table)
        return reply_refusal(arena, 406, "the demo has no tables, as its lists take no time");
    if (path->plural)
        return cluster->index ? workloads_reply(world, arena, cluster, path)
                              : reply_at_home(arena, query, request);
    query->reply.write = write_discovery;
    return &query->reply;
}
