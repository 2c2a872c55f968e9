// The simulated Kubernetes API: get, list, watch and patch.
#include "backend/demo/app_patch.h"
#include "backend/demo/pod_json.h"
#include "backend/demo/reply.h"
#include "backend/demo/shards.h"
#include "util/text.h"

typedef struct {
    Reply reply;
    World *world;
    ObjectType type;
    const char *namespace, *name, *subresource; // or NULL
    Object *object;                             // the one that is named
    char **labels, **fields;                    // the selectors' terms
    int limit, written;
    guint next;    // of a list
    guint version; // that a list started at, or a watch has reached
    double ends_at;
} ApiQuery;

static bool has_label(const Object *object, const char *term)
{
    for (const char *at = object->labels; at && (at = strstr(at, term)); at++)
        if ((at == object->labels || at[-1] == ',') && strchr(",", at[strlen(term)]))
            return true;
    return false;
}

static bool has_field(const Object *object, const char *term)
{
    const char *value = g_str_has_prefix(term, "metadata.namespace") ? object->namespace
                        : g_str_has_prefix(term, "metadata.name")    ? object->name
                        : object->type == TYPE_POD                   ? pod_json_phase((const SimPod *)object)
                                                                     : NULL;
    return strchr(term, '=') && text_is(value, strrchr(term, '=') + 1) != text_has(term, "!=");
}

static bool selects(const ApiQuery *query, const Object *object)
{
    bool selected = !query->namespace || text_is(query->namespace, object->namespace);
    for (char **term = query->labels; selected && *term; term++)
        selected = has_label(object, *term);
    for (char **term = query->fields; selected && *term; term++)
        selected = has_field(object, *term);
    return selected;
}

static ReplyProgress write_object(Emitter *out, Reply *reply)
{
    world_write(out, ((const ApiQuery *)reply)->object);
    return REPLY_DONE;
}

static ReplyProgress write_list(Emitter *out, Reply *reply)
{
    ApiQuery *query = (ApiQuery *)reply;
    const GPtrArray *all = query->world->stores[query->type].all;
    if (!query->next)
        emit(out, "{'apiVersion':'%s','kind':'%sList','metadata':{'resourceVersion':'%u'},'items':[",
             TYPE_NAMES[query->type].api_version, TYPE_NAMES[query->type].kind, query->version);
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
    return g_tree_upper_bound(query->world->stores[query->type].by_version, GUINT_TO_POINTER(query->version));
}

// NULL if the watcher has never had the object, and is not to get it.
static const char *event_type(const ApiQuery *query, const Object *object, bool known)
{
    if (selects(query, object))
        return object->deleted ? "DELETED" : known ? "MODIFIED" : "ADDED";
    // Nothing that a selector looks at changes, except the phase of a pod.
    return object->type == TYPE_POD && *query->fields && known ? "DELETED" : NULL;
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

static ReplyProgress write_review(Emitter *out, Reply *reply UNUSED)
{
    emit(out, "{'apiVersion':'authentication.k8s.io/v1','kind':'SelfSubjectReview',"
              "'status':{'userInfo':{'username':'demo','groups':['system:authenticated']}}}");
    return REPLY_DONE;
}

// /api/v1 or /apis/GROUP/VERSION, then [/namespaces/NAME]/PLURAL[/NAME].
static bool read_path(Arena *arena, ApiQuery *query, const char *path)
{
    for (query->type = 0; query->type < TYPE_COUNT; query->type++) {
        const TypeName *type = &TYPE_NAMES[query->type];
        const char *start =
            arena_printf(arena, "/api%s/%s/", strchr(type->api_version, '/') ? "s" : "", type->api_version);
        if (!g_str_has_prefix(path, start))
            continue;
        char *rest = arena_strdup(arena, path + strlen(start));
        const char *word = strsep(&rest, "/");
        query->namespace = text_is(word, "namespaces") ? strsep(&rest, "/") : NULL;
        if (text_is(query->namespace ? strsep(&rest, "/") : word, type->plural)) {
            query->name = strsep(&rest, "/");
            query->subresource = rest;
            return true;
        }
    }
    return false;
}

static char **read_terms(Arena *arena, GHashTable *parameters, const char *name)
{
    return arena_own(arena, g_strsplit(text_or(g_hash_table_lookup(parameters, name), ""), ",", -1),
                     (GDestroyNotify)g_strfreev);
}

static Reply *reply_with_many(Arena *arena, ApiQuery *query, const char *text)
{
    g_autoptr(GHashTable) parameters = g_uri_parse_params(text, -1, "&", G_URI_PARAMS_NONE, NULL);
    if (!parameters)
        return reply_refusal(arena, 400, "the query is malformed");
    query->labels = read_terms(arena, parameters, "labelSelector");
    query->fields = read_terms(arena, parameters, "fieldSelector");
    query->limit = text_to_int(g_hash_table_lookup(parameters, "limit"));
    query->reply.write = write_list;
    if (text_is_true(g_hash_table_lookup(parameters, "watch"))) {
        const int seconds = text_to_int(g_hash_table_lookup(parameters, "timeoutSeconds"));
        query->version = (guint)MAX(0, text_to_int(g_hash_table_lookup(parameters, "resourceVersion")));
        query->ends_at = seconds > 0 ? query->world->now + seconds : INFINITY;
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

Reply *apiserver_reply(World *world, Arena *arena, const ApiRequest *request)
{
    char *parameters = arena_strdup(arena, request->path);
    const char *path = strsep(&parameters, "?");
    ApiQuery *query = ARENA_NEW(arena, ApiQuery, 1);
    *query = (ApiQuery){.reply = {.outcome = {.status = 200}, .write = write_review},
                        .world = world,
                        .version = world->version};
    if (request->method == HTTP_POST && g_str_has_suffix(path, "/selfsubjectreviews"))
        return &query->reply;
    if (!read_path(arena, query, path))
        return reply_refusal(arena, 404, "the server could not find the requested resource");
    if (request->method != HTTP_GET &&
        (request->method != HTTP_PATCH || query->type != TYPE_APP || !query->name))
        return reply_refusal(arena, 405, "the demo takes no writes but patches of Applications");
    if (request->as_table)
        return reply_refusal(arena, 406, "the demo has no tables, as its lists take no time");
    if (!query->name)
        return reply_with_many(arena, query, text_or(parameters, ""));
    query->object = world_find(world, query->type, query->namespace, query->name);
    if (!query->object)
        return reply_refusal(
            arena, 404,
            arena_printf(arena, "%s \"%s\" not found", TYPE_NAMES[query->type].plural, query->name));
    if (query->type == TYPE_POD && text_is(query->subresource, "log"))
        return pod_log_reply(arena, query->object, text_or(parameters, ""));
    if (query->subresource)
        return reply_refusal(arena, 404, "the server could not find the requested resource");
    query->reply.write = write_object;
    return request->method == HTTP_PATCH ? patch_app(query, request) : &query->reply;
}
