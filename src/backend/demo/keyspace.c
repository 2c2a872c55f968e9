// Answers the Redis commands that argotop sends, from the state of the apps.
#include "backend/demo/keyspace.h"

#include "backend/demo/cache_json.h"
#include "backend/demo/rollout.h"
#include "backend/demo/shards.h"
#include "util/text.h"

#include <hiredis.h>
#define ZLIB_CONST
#include <zlib.h>

#define KEY_END "|1.8.3.gz"
#define CLUSTER_START "cluster|info|"
#define BRANCHES_START "git-refs|"

constexpr int ENTRIES_PER_APP = REVISIONS_KEPT + 3;
constexpr int USUAL_KEY_BYTES = 1100;
constexpr int MOST_PER_SCAN = 200;

// A key that exists. It belongs to an app, a cluster or a service.
typedef struct {
    const char *name;
    double expires_at;
    const SimApp *app;
    SimCacheEntry *entry;
    const SimCluster *cluster;
    const SimService *service;
} SimKey;

static const SimPod *running_redis(const World *world)
{
    const SimPod *pod = rollout_of(world, ROLE_REDIS)->pods->pdata[0];
    return rollout_has_process(pod) ? pod : NULL;
}

bool keyspace_holds(const World *world, const SimCacheEntry *entry, double lifetime)
{
    const SimPod *redis = running_redis(world);
    return redis && entry->written_at >= redis->started_at && world->now < entry->written_at + lifetime;
}

// The app's entry number `index`, without its name; its `entry` is NULL if Redis does not have it.
static SimKey app_key(SimApp *app, int index)
{
    SimCacheEntry *const others[] = {app->service->has_two_sources ? &app->policies : NULL, &app->resources,
                                     &app->tree};
    SimCacheEntry *entry = index < REVISIONS_KEPT ? &app->manifests[index] : others[index - REVISIONS_KEPT];
    const double lifetime = index <= REVISIONS_KEPT ? MANIFESTS_SECONDS : HOUR;
    return entry && keyspace_holds(app->object.world, entry, lifetime)
               ? (SimKey){.expires_at = entry->written_at + lifetime, .app = app, .entry = entry}
               : (SimKey){};
}

static const char *name_app_key(Arena *arena, const SimKey *key)
{
    const SimApp *app = key->app;
    const char *prefix = text_is(app->object.namespace, HOME_NAMESPACE) ? "" : GUEST_NAMESPACE "_";
    if (key->entry == &app->resources || key->entry == &app->tree)
        return arena_printf(arena, "app|%s|%s%s" KEY_END,
                            key->entry == &app->tree ? "resources-tree" : "managed-resources", prefix,
                            app->object.name);
    const bool shared = key->entry == &app->policies;
    return arena_printf(
        arena, "mfst|annotation:app.kubernetes.io/instance|%s%s|%s|%s|%u" KEY_END, prefix, app->object.name,
        shared ? inventory_shared_revision(arena)
               : inventory_revision(arena, app->service, key->entry->commit),
        app->service->namespace, shared ? app->cluster->policy_hash : app->cluster->overlay_hash);
}

// Its controller writes it every few seconds.
static SimKey cluster_key(Arena *arena, const World *world, const SimCluster *cluster)
{
    if (!cluster || !cluster->apps->len || !shards_serve(cluster->apps->pdata[0]))
        return (SimKey){};
    return (SimKey){.name = arena_printf(arena, CLUSTER_START "%s" KEY_END, cluster->server),
                    .expires_at = floor(world->now / 10) * 10 + 10 * MINUTE,
                    .cluster = cluster};
}

// The first refresh after it has expired fetches it again.
static SimKey branches_key(Arena *arena, const World *world, const SimService *service)
{
    const double lifetime = 3 * MINUTE;
    const SimCacheEntry entry = {
        .written_at = world->now - fmod(world->now - world->born_at + service->index * 7, lifetime)};
    if (!service->apps->len || !keyspace_holds(world, &entry, lifetime))
        return (SimKey){};
    return (SimKey){.name = arena_printf(arena, BRANCHES_START "%s" KEY_END, service->repo),
                    .expires_at = entry.written_at + lifetime,
                    .service = service};
}

static SimKey find_app_key(Arena *arena, const World *world, const char *name)
{
    const char *field = strchr(name, '|') ? strchr(strchr(name, '|') + 1, '|') : NULL;
    if (!field)
        return (SimKey){};
    const char *app_name = arena_strndup(arena, field + 1, strcspn(field + 1, "|"));
    const char *guest = strchr(app_name, '_');
    SimApp *app = (SimApp *)world_find(world, TYPE_APP, guest ? GUEST_NAMESPACE : HOME_NAMESPACE,
                                       guest ? guest + 1 : app_name);
    const bool manifests = g_str_has_prefix(name, "mfst|");
    for (int i = 0; app && i < ENTRIES_PER_APP; i++) {
        SimKey key = app_key(app, i);
        if (key.entry && manifests == (i <= REVISIONS_KEPT) &&
            text_is(key.name = name_app_key(arena, &key), name))
            return key;
    }
    return (SimKey){};
}

// Its name is NULL if there is no such key.
static SimKey find_key(Arena *arena, const World *world, const char *name)
{
    const char *last = g_strrstr(name, KEY_END);
    if (!last || !text_is(last, KEY_END))
        return (SimKey){};
    const char *subject = arena_strndup(arena, name, (size_t)(last - name));
    if (g_str_has_prefix(subject, CLUSTER_START))
        return cluster_key(arena, world, inventory_cluster(world, subject + strlen(CLUSTER_START)));
    if (g_str_has_prefix(subject, BRANCHES_START))
        EACH (const SimService, service, world->services)
            if (text_is(service->repo, subject + strlen(BRANCHES_START)))
                return branches_key(arena, world, service);
    return find_app_key(arena, world, name);
}

static redisReply *new_reply(Arena *arena, redisReply reply)
{
    redisReply *copy = ARENA_NEW(arena, redisReply, 1);
    *copy = reply;
    return copy;
}

static redisReply *text_reply(Arena *arena, int type, const char *text)
{
    return new_reply(arena, (redisReply){.type = type, .len = strlen(text), .str = (char *)text});
}

static redisReply *list_reply(Arena *arena, const GPtrArray *list)
{
    return new_reply(arena, (redisReply){.type = REDIS_REPLY_ARRAY,
                                         .elements = list->len,
                                         .element = (redisReply **)list->pdata});
}

// Values are a few KiB, and a small window and table are much quicker to set up.
static redisReply *gzip_reply(Arena *arena, const GString *text)
{
    constexpr int GZIP_HEADER = 16;
    constexpr int WINDOW_BITS = 12;
    constexpr int MEMORY_LEVEL = 5;
    z_stream stream = {.next_in = (const Bytef *)text->str, .avail_in = (uInt)text->len};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_HEADER + WINDOW_BITS, MEMORY_LEVEL,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, text->len);
    char *bytes = arena_alloc(arena, stream.avail_out + 1);
    stream.next_out = (Bytef *)bytes;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return new_reply(arena, (redisReply){.type = REDIS_REPLY_STRING, .len = stream.total_out, .str = bytes});
}

static redisReply *value_reply(Arena *arena, const World *world, const SimKey *key)
{
    if (!key->name)
        return new_reply(arena, (redisReply){.type = REDIS_REPLY_NIL});
    Emitter out = emitter_new(arena);
    if (key->app)
        cache_json_write_app(&out, key->app, key->entry);
    else if (key->cluster)
        cache_json_write_cluster(&out, world, key->cluster);
    else
        cache_json_write_branches(&out, key->service);
    return gzip_reply(arena, g_string_append_c(out.text, '\n'));
}

static redisReply *answer_mget(World *world, Arena *arena, char *const *names)
{
    GPtrArray *values = arena_list(arena);
    for (; *names; names++) {
        const SimKey key = find_key(arena, world, *names);
        g_ptr_array_add(values, value_reply(arena, world, &key));
    }
    return list_reply(arena, values);
}

static redisReply *answer_strlen(World *world, Arena *arena, char *const *names)
{
    const SimKey key = find_key(arena, world, *names);
    const int size =
        key.entry && key.entry->size ? key.entry->size : (int)value_reply(arena, world, &key)->len;
    if (key.entry)
        key.entry->size = size;
    return new_reply(arena, (redisReply){.type = REDIS_REPLY_INTEGER, .integer = size});
}

static redisReply *answer_pttl(World *world, Arena *arena, char *const *names)
{
    const SimKey key = find_key(arena, world, *names);
    return new_reply(arena,
                     (redisReply){.type = REDIS_REPLY_INTEGER,
                                  .integer = key.name ? llround((key.expires_at - world->now) * 1000) : -2});
}

static void list_key(Arena *arena, GPtrArray *names, SimKey key)
{
    if (key.name || key.entry)
        g_ptr_array_add(
            names, text_reply(arena, REDIS_REPLY_STRING, key.name ? key.name : name_app_key(arena, &key)));
}

// The cursor is an index into the apps, the clusters and the services at once.
static redisReply *answer_scan(World *world, Arena *arena, char *const *words)
{
    const GPtrArray *apps = world->stores[TYPE_APP].all;
    const guint end = MAX(apps->len, MAX(world->clusters->len, world->services->len));
    GPtrArray *names = arena_list(arena), *pair = arena_list(arena);
    guint cursor = (guint)MAX(0, text_to_int(words[0]));
    for (; cursor < end && names->len < MOST_PER_SCAN; cursor++) {
        SimApp *app = cursor < apps->len ? apps->pdata[cursor] : NULL;
        for (int i = 0; app && !app->object.deleted && i < ENTRIES_PER_APP; i++)
            list_key(arena, names, app_key(app, i));
        if (cursor < world->clusters->len)
            list_key(arena, names, cluster_key(arena, world, world->clusters->pdata[cursor]));
        if (cursor < world->services->len)
            list_key(arena, names, branches_key(arena, world, world->services->pdata[cursor]));
    }
    g_ptr_array_add(
        pair, text_reply(arena, REDIS_REPLY_STRING, arena_printf(arena, "%u", cursor < end ? cursor : 0)));
    g_ptr_array_add(pair, list_reply(arena, names));
    return list_reply(arena, pair);
}

static redisReply *answer_info(World *world, Arena *arena, char *const *)
{
    int keys = 0;
    EACH (SimApp, app, world->stores[TYPE_APP].all)
        for (int i = 0; !app->object.deleted && i < ENTRIES_PER_APP; i++)
            keys += app_key(app, i).entry != NULL;
    const double memory = 1.2 * MIB + (double)keys * USUAL_KEY_BYTES;
    return text_reply(
        arena, REDIS_REPLY_STRING,
        arena_printf(arena,
                     "# Server\r\nredis_version:8.2.3\r\nuptime_in_seconds:%.0f\r\n\r\n"
                     "# Memory\r\nused_memory:%.0f\r\nused_memory_rss:%.0f\r\nmaxmemory:0\r\n\r\n"
                     "# Stats\r\nevicted_keys:0\r\nkeyspace_hits:%.0f\r\nkeyspace_misses:%.0f\r\n\r\n"
                     "# Replication\r\nrole:master\r\nconnected_slaves:0\r\n",
                     floor(world->now - running_redis(world)->started_at), memory, memory * 1.2 + 9 * MIB,
                     world->cache_hits, world->cache_misses));
}

const redisReply *keyspace_answer(World *world, Arena *arena, char *const *words)
{
    static const struct {
        const char *name;
        bool takes_arguments;
        redisReply *(*answer)(World *world, Arena *arena, char *const *arguments);
    } COMMANDS[] = {{.name = "STRLEN", .takes_arguments = true, .answer = answer_strlen},
                    {.name = "PTTL", .takes_arguments = true, .answer = answer_pttl},
                    {.name = "MGET", .takes_arguments = true, .answer = answer_mget},
                    {.name = "SCAN", .takes_arguments = true, .answer = answer_scan},
                    {.name = "INFO", .takes_arguments = false, .answer = answer_info}};
    if (!running_redis(world))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (text_is(words[0], COMMANDS[i].name) && (words[1] || !COMMANDS[i].takes_arguments))
            return COMMANDS[i].answer(world, arena, words + 1);
    return text_reply(arena, REDIS_REPLY_ERROR, "ERR unknown command");
}
