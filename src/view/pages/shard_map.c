// The map of who owns what now, and of how far a rollout has come.
#include "view/pages/pages.h"

// We hear of a rollout a moment after its first pod is made, and the API server has a clock of its own.
constexpr int ROLLOUT_NOTICE_SECONDS = 5;

typedef struct {
    const View *view;
    Load load;
    GPtrArray *lanes;          // those of fleet->shards come first
    GHashTable *by_controller; // to its lane
    GHashTable *by_shard;      // to the lane of the pod that is to have it
    Lane *nobody;
    bool pods_account_for_all; // each is either scraped or not at work
} Builder;

bool cluster_is_moving(const Fleet *fleet, const Cluster *cluster)
{
    if (!fleet->rolling || cluster->placement.shard == NONE || cluster->state > OWNERSHIP_OK ||
        !cluster->apps)
        return false;
    const Owner *owners = cluster->owners;
    return !owners || owners->next || owners->controller->shard != cluster->placement.shard;
}

bool has_old_settings(const Fleet *fleet, const Controller *controller)
{
    return (fleet->replicas != NONE && controller->replicas != fleet->replicas) ||
           (fleet->algorithm && controller->algorithm != fleet->algorithm);
}

static bool is_rolled(const Fleet *fleet, const Controller *controller)
{
    const Pod *pod = controller->pod;
    const Workload *workload = fleet->workload;
    const bool older =
        workload && workload->rolling && pod->created_at < workload->rolling_since - ROLLOUT_NOTICE_SECONDS;
    return pod->ready && !pod->terminating && !older && !has_old_settings(fleet, controller);
}

// "rolling: 2 of 4 pods done, 212 apps to move"; NULL unless the controllers are.
static const char *rollout_progress(const View *view)
{
    const Fleet *fleet = view->fleet;
    if (!fleet->rolling)
        return NULL;
    int done = 0, apps = 0;
    bool seen = fleet->observed;
    EACH (const Controller, controller, fleet->controllers) {
        done += is_rolled(fleet, controller);
        seen |= controller->observed;
    }
    EACH (const Cluster, cluster, fleet->clusters)
        apps += cluster_is_moving(fleet, cluster) ? cluster->apps : 0;
    const int pods = fleet_pod_count(fleet);
    return arena_printf(
        view->arena, "rolling: %d of %s done%s", MIN(done, pods), text_count(view->arena, pods, "pod"),
        seen && apps ? arena_printf(view->arena, ", %s to move", text_count(view->arena, apps, "app")) : "");
}

static const char *memory_note(Arena *arena, const Controller *controller)
{
    const double used = controller->scrape->memory, limit = controller->pod->container.memory_limit;
    if (isnan(used))
        return NULL;
    return limit > 0 ? arena_printf(arena, "%s of %s", format_bytes(arena, used), format_bytes(arena, limit))
                     : format_bytes(arena, used);
}

static Span lane_state(const View *view, const Controller *controller)
{
    const Cell note = shard_note(view, controller);
    if (!controller->pod)
        return (Span){.role = note.role, .text = note.role == ROLE_BAD ? "no pod" : note.text};
    if (!text_is_empty(note.text))
        return (Span){.role = note.role, .text = note.text};
    if (view->fleet->rolling)
        return is_rolled(view->fleet, controller) ? (Span){.role = ROLE_GOOD, .text = "done"}
                                                  : (Span){.role = ROLE_ACCENT, .text = "waits its turn"};
    return (Span){.role = ROLE_GOOD, .text = memory_note(view->arena, controller)};
}

static void add_shard_lane(Builder *builder, const Controller *controller)
{
    const View *view = builder->view;
    const Tile head = {.type = TILE_LANE,
                       .id = SHARDS_TABLE.id(view, controller),
                       .name = controller->pod ? short_pod_name(controller->pod->record.name) : "no pod",
                       .number = format_number(view->arena, known_int(controller->shard)),
                       .state = lane_state(view, controller),
                       .subject = controller};
    Lane *lane = lane_new(view->arena, builder->lanes, head);
    g_hash_table_insert(builder->by_controller, (void *)controller, lane);
    const bool leaving = controller->pod && controller->pod->terminating;
    if (controller->shard != NONE && !(leaving && g_hash_table_contains(builder->by_shard, head.number)))
        g_hash_table_insert(builder->by_shard, (char *)head.number, lane);
    builder->pods_account_for_all &=
        !controller->pod || controller->observed || leaving || !controller->pod->ready;
}

static void add_owned(const Builder *builder, const Cluster *cluster, double load, bool moving)
{
    for (const Owner *owner = cluster->owners; owner; owner = owner->next) {
        const Controller *controller = owner->controller;
        const TileType type =
            moving ? controller->shard == cluster->placement.shard ? BLOCK_OWNED : BLOCK_LEAVING
            : cluster->state == OWNERSHIP_SHARED    ? BLOCK_SHARED
            : cluster->state == OWNERSHIP_MISPLACED ? BLOCK_MISPLACED
                                                    : BLOCK_OWNED;
        lane_add(builder->view->arena, g_hash_table_lookup(builder->by_controller, controller), type, cluster,
                 load, owner == cluster->owners ? NULL : controller->pod->record.name);
    }
}

static void add_cluster(Builder *builder, const Cluster *cluster)
{
    Arena *arena = builder->view->arena;
    const Fleet *fleet = builder->view->fleet;
    const bool counted = cluster->apps || fleet->has_all_apps;
    const double load = counted ? cluster_load(cluster, builder->load) : NAN;
    const bool moving = cluster_is_moving(fleet, cluster);
    Lane *due =
        g_hash_table_lookup(builder->by_shard, format_number(arena, known_int(cluster->placement.shard)));
    if (cluster->owners) {
        add_owned(builder, cluster, load, moving);
    } else if (moving && builder->pods_account_for_all) {
        lane_add(arena, builder->nobody, BLOCK_WAITING, cluster, load, NULL);
    } else if (cluster->state == OWNERSHIP_UNOWNED) {
        lane_add(arena, builder->nobody, BLOCK_ORPHANED, cluster, load, NULL);
    } else {
        const TileType type = cluster->state != OWNERSHIP_UNKNOWN ? BLOCK_IDLE
                              : due                               ? BLOCK_PREDICTED
                                                                  : BLOCK_UNKNOWN;
        if (due || type == BLOCK_UNKNOWN)
            lane_add(arena, due ? due : builder->nobody, type, cluster, load, NULL);
        return;
    }
    if (moving && due && !owners_include(cluster->owners, due->head->subject))
        lane_add(arena, due, BLOCK_EXPECTED, cluster, load, "due");
}

static Span nobody_state(const Fleet *fleet, const Lane *nobody)
{
    TileType gravest = TILE_TYPE_COUNT;
    EACH (const Tile, block, nobody->blocks)
        gravest = MIN(gravest, block->type);
    if (gravest == BLOCK_ORPHANED)
        return (Span){.role = ROLE_BAD, .text = "no controller"};
    if (gravest == BLOCK_WAITING)
        return (Span){.role = ROLE_ACCENT, .text = "these wait for a new pod"};
    if (gravest == BLOCK_UNKNOWN)
        return (Span){.role = ROLE_WARNING, .text = "their owners are unknown"};
    const bool proven = fleet->observed && fleet->has_all_apps && !fleet->cluster_states[OWNERSHIP_UNKNOWN];
    return (Span){.role = ROLE_DIM, .text = proven ? "none" : "not known"};
}

static Load load_of(const View *view)
{
    const MapChoices *choices = view->place.choices;
    return choices ? choices->load : LOAD_APPS;
}

static void list_tiles(const View *view, GPtrArray *rows)
{
    const Fleet *fleet = view->fleet;
    // Before anything is read, the implicit cluster would be a guess.
    const bool has_clusters = snapshot_has(view->snapshot, KIND_CLUSTER) || fleet->apps->len;
    if (!view->width || (!fleet->shards->len && !(has_clusters && snapshot_has(view->snapshot, KIND_POD))))
        return;
    g_autoptr(GHashTable) by_controller = g_hash_table_new(NULL, NULL);
    Builder builder = {.view = view,
                       .load = load_of(view),
                       .lanes = arena_list(view->arena),
                       .by_controller = by_controller,
                       .by_shard = arena_map(view->arena),
                       .pods_account_for_all = true};
    EACH (const Controller, controller, fleet->shards)
        add_shard_lane(&builder, controller);
    builder.nobody =
        lane_new(view->arena, builder.lanes, (Tile){.type = TILE_LAST_LANE, .id = "nobody", .number = ""});
    for (guint i = 0; has_clusters && i < fleet->clusters->len; i++)
        add_cluster(&builder, fleet->clusters->pdata[i]);
    builder.nobody->head->state = nobody_state(fleet, builder.nobody);
    const Role role = builder.nobody->head->state.role;
    builder.nobody->head->name = role == ROLE_WARNING  ? "unknown"
                                 : role == ROLE_ACCENT ? "waiting"
                                                       : "unowned";
    lanes_list(view, builder.lanes, builder.load, rows);
}

static void add_tile_apps(const View *view, const void *row, GPtrArray *apps)
{
    const Tile *tile = row;
    if (!tile_is_lane(tile))
        add_cluster_apps(tile->subject, apps);
    else if (tile->subject)
        add_controller_apps(view->fleet, tile->subject, apps);
    else
        EACH (const Cluster, cluster, view->fleet->clusters)
            add_cluster_apps(cluster->state == OWNERSHIP_UNOWNED ? cluster : NULL, apps);
}

static const char *describe_tile(const View *view, const void *row)
{
    const Tile *tile = row;
    if (tile_is_lane(tile))
        return arena_printf(view->arena, "%s%s%s", tile->name, tile->state.text ? " · " : "",
                            text_or(tile->state.text, ""));
    const Cluster *cluster = tile->subject;
    const char *state = cluster_is_moving(view->fleet, cluster)
                            ? arena_printf(view->arena, "due on shard %d", cluster->placement.shard)
                            : ownership_name(cluster->state);
    return arena_printf(view->arena, "%s · %s · %s", cluster->name,
                        load_of(view) == LOAD_APPS && !isnan(tile->load)
                            ? text_count(view->arena, cluster->apps, "app")
                            : tile->figure,
                        state);
}

static const char *copy_tile(const View *view, const void *row)
{
    return tile_open(view, row).subject;
}

static const char *caption(const View *view, const GPtrArray *)
{
    const Fleet *fleet = view->fleet;
    const char *news = text_or(rollout_progress(view), load_caption(load_of(view)));
    if (!fleet->algorithm || fleet->replicas == NONE)
        return news;
    return arena_printf(view->arena, "%s · %d%s · %s", fleet->algorithm->name, fleet->replicas,
                        fleet->settings.dynamic ? " · dynamic" : "", news);
}

const Table SHARD_MAP = {.title = "Shards",
                         TILE_ROWS,
                         .list = list_tiles,
                         .apps = add_tile_apps,
                         .describe = describe_tile,
                         .copy = copy_tile,
                         .caption = caption,
                         .sources = KIND(POD) | KIND(METRICS),
                         .empty = "There is no controller pod."};
