// The Shards pane: controller pods, the dynamic slots, and one shard's page.
#include "view/pages/pages.h"

static const char *shard_id(const View *view, const void *row)
{
    const Controller *controller = row;
    return controller->pod ? controller->pod->record.name
                           : arena_printf(view->arena, "shard %d", controller->shard);
}

// What a sound rollout does to a shard, in a word; NULL for anything else, such as a pod that crashes.
static const char *rollout_stage(const View *view, const Controller *controller)
{
    const Fleet *fleet = view->fleet;
    const Pod *pod = controller->pod;
    if (!fleet->rolling || !view->width)
        return NULL;
    if (!pod || pod->terminating)
        return pod ? "stopping" : "awaits its pod";
    if (pod->unschedulable || (pod->waiting && !text_is(pod->waiting, "ContainerCreating") &&
                               !text_is(pod->waiting, "PodInitializing")))
        return NULL;
    if (!pod->ready || controller->shard == NONE)
        return pod->restarts ? NULL : "starting";
    return has_old_settings(fleet, controller) ? "waits its turn" : NULL;
}

static Cell shard_pod(const View *view, const void *row)
{
    const Controller *controller = row;
    const Pod *pod = controller->pod;
    const Role role = rollout_stage(view, controller) ? ROLE_ACCENT
                      : !pod                          ? controller->predicted_apps ? ROLE_BAD : ROLE_WARNING
                      : !pod->ready                   ? ROLE_BAD
                      : controller->observed          ? ROLE_GOOD
                                                      : ROLE_WARNING;
    if (!pod)
        return (Cell){.number = NAN, .role = role, .shown = "no pod"};
    return (Cell){
        .text = pod->record.name, .number = NAN, .role = role, .brief = short_pod_name(pod->record.name)};
}

// A figure that no pod has confirmed is marked as the prediction that it is.
static Cell observed_or_predicted(const View *view, int observed, int predicted)
{
    if (observed != NONE || predicted == NONE)
        return int_cell(observed, ROLE_PLAIN);
    return (Cell){
        .number = NAN, .role = ROLE_PREDICTED, .shown = arena_printf(view->arena, "~%d", predicted)};
}

static Cell shard_apps(const View *view, const void *row)
{
    const Controller *controller = row;
    return observed_or_predicted(view, controller->apps, controller->predicted_apps);
}

static Cell shard_clusters(const View *view, const void *row)
{
    const Controller *controller = row;
    return observed_or_predicted(view, controller->clusters, controller->predicted_clusters);
}

static Cell shard_predicted_apps(const View *, const void *row)
{
    return int_cell(((const Controller *)row)->predicted_apps, ROLE_PREDICTED);
}

static int apps_to_draw(const Controller *controller)
{
    return controller->apps != NONE ? controller->apps : controller->predicted_apps;
}

static Cell shard_bar(const View *view, const void *row)
{
    const Controller *controller = row;
    int most = 1;
    EACH (const Controller, other, view->fleet->shards)
        most = MAX(most, apps_to_draw(other));
    const int apps = apps_to_draw(controller);
    return number_cell(apps == NONE ? NAN : (double)apps / most, !controller->pod && !view->fleet->rolling
                                                                     ? ROLE_BAD
                                                                 : controller->apps == NONE ? ROLE_PREDICTED
                                                                                            : ROLE_ACCENT);
}

static Cell shard_memory(const View *, const void *row)
{
    const Controller *controller = row;
    return number_cell(controller->observed ? controller->scrape->memory : NAN, ROLE_PLAIN);
}

static Cell shard_algorithm(const View *view, const void *row)
{
    const Controller *controller = row;
    return text_cell(controller->algorithm && (view->fleet->algorithm || controller->inferred)
                         ? controller->algorithm->name
                         : NULL,
                     ROLE_PLAIN);
}

static Cell shard_settings(const View *view, const void *row)
{
    const Controller *controller = row;
    if (!shard_algorithm(view, row).text || controller->replicas == NONE)
        return text_cell(NULL, ROLE_PLAIN);
    const bool agrees =
        controller->replicas == view->fleet->replicas && controller->algorithm == view->fleet->algorithm;
    const char *text = arena_printf(view->arena, "%s%s ÷ %d", controller->inferred ? "seems " : "",
                                    controller->algorithm->name, controller->replicas);
    return text_cell(text, agrees ? ROLE_DIM : ROLE_WARNING);
}

Cell shard_note(const View *view, const void *row)
{
    const Controller *controller = row;
    const Pod *pod = controller->pod;
    if (rollout_stage(view, controller))
        return text_cell(rollout_stage(view, controller), ROLE_ACCENT);
    if (!pod)
        return text_cell("its clusters have no controller", ROLE_BAD);
    if (pod->terminating || !pod->ready)
        return text_cell(pod->terminating
                             ? "terminating"
                             : text_or(pod->waiting, pod->unschedulable ? "unschedulable" : "not ready"),
                         ROLE_WARNING);
    if (controller->shard == NONE)
        return text_cell("holds no slot", ROLE_WARNING);
    if (controller->shard >= controller->replicas)
        return text_cell("idle: past the last shard", ROLE_WARNING);
    EACH (const Controller, other, view->fleet->controllers)
        if (other != controller && other->shard == controller->shard && !other->pod->terminating)
            return text_cell("shares its shard", ROLE_BAD);
    const char *seems = controller->inferred ? "seems to " : "set to ";
    if (controller->replicas != view->fleet->replicas && controller->replicas != NONE)
        return text_cell(arena_printf(view->arena, "%sdivide by %d", seems, controller->replicas),
                         ROLE_WARNING);
    if (controller->algorithm != view->fleet->algorithm && view->fleet->algorithm)
        return text_cell(arena_printf(view->arena, "%suse %s", seems, controller->algorithm->name),
                         ROLE_WARNING);
    return text_cell(controller->observed ? "" : "not scraped", ROLE_WARNING);
}

static const Column SHARD_COLUMNS[] = {
    {.key = "shard", .title = "shard", .format = AS_NUMBER, FIELD(Controller, shard)},
    {.key = "name",
     .title = "pod",

     .get = shard_pod,
     .least = 14,
     .searched = true,
     .marked = true},
    {.title = "load", .format = AS_BAR, .get = shard_bar, .least = 6, .spare = 1},
    {.key = "apps", .title = "apps", .format = AS_NUMBER, .get = shard_apps},
    {.key = "predictedApps",
     .title = "predicted",
     .format = AS_NUMBER,
     .get = shard_predicted_apps,
     .spare = 4},
    {.key = "clusters", .title = "clusters", .format = AS_NUMBER, .get = shard_clusters, .spare = 3},
    {.key = "ready", .title = "ready", .format = AS_BOOL, VIA(Controller, pod, Pod, ready), .spare = 9},
    {.key = "restarts",
     .title = "restarts",
     .format = AS_NUMBER,
     VIA(Controller, pod, Pod, restarts),
     .spare = 6},
    {.key = "resources", .title = "resources", .format = AS_NUMBER, FIELD(Controller, resources), .spare = 7},
    {.key = "reconcileSeconds",
     .title = "reconcile",
     .format = AS_SECONDS,
     FIELD(Controller, mean_reconcile),
     .spare = 8},
    {.key = "memoryBytes", .title = "memory", .format = AS_BYTES, .get = shard_memory, .spare = 5},
    {.key = "algorithm", .get = shard_algorithm},
    {.key = "replicas", .format = AS_NUMBER, FIELD(Controller, replicas)},
    {.title = "settings", .get = shard_settings, .spare = 10},
    {.title = "note", .get = shard_note, .least = 20, .spare = 2, .searched = true},
    {},
};

static void list_shards(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->fleet->shards);
}

static void list_pods(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->fleet->controllers);
}

static void add_shard_apps(const View *view, const void *row, GPtrArray *apps)
{
    add_controller_apps(view->fleet, row, apps);
}

static const char *shards_caption(const View *view, const GPtrArray *)
{
    const Fleet *fleet = view->fleet;
    // On the screen the map says it.
    if (!fleet->algorithm || fleet->replicas == NONE || (view->width && view->place.page == &SHARDS_PAGE))
        return NULL;
    return arena_printf(view->arena, "%s · %d%s%s", fleet->algorithm->name, fleet->replicas,
                        fleet->settings.dynamic ? " · dynamic" : "", fleet->rolling ? " · rolling" : "");
}

const Table SHARDS_TABLE = {
    .title = "Shards",
    .columns = SHARD_COLUMNS,
    .list = list_shards,
    .id = shard_id,
    .opens = &SHARD_PAGE,
    .apps = add_shard_apps,
    .caption = shards_caption,
    .kind = ROW_POD,
    .sources = KIND(POD) | KIND(METRICS),
    .empty = "There is no controller pod.",
};

// The same without the shards that have no pod.
const Table PODS_TABLE = {.key = "pods", .columns = SHARD_COLUMNS, .list = list_pods};

static Cell slot_holder(const View *, const void *row)
{
    const Slot *slot = row;
    return (Cell){.text = slot->holder,
                  .number = NAN,
                  .role = slot->holder_exists ? ROLE_GOOD : ROLE_BAD,
                  .shown = slot->holder ? NULL : "free",
                  .brief = slot->holder ? short_pod_name(slot->holder) : NULL};
}

static const Column SLOT_COLUMNS[] = {
    {.key = "shard", .title = "slot", .format = AS_NUMBER, FIELD(Slot, shard)},
    {.key = "holder",
     .title = "holder",

     .get = slot_holder,
     .least = 14,
     .searched = true,
     .marked = true},
    {.key = "holderExists", .title = "exists", .format = AS_BOOL, FIELD(Slot, holder_exists)},
    {.key = "heartbeatAt", .title = "heartbeat", .format = AS_AGE, FIELD(Slot, heartbeat_at)},
    {},
};

static void list_slots(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->fleet->slots);
}

static const char *slot_id(const View *view, const void *row)
{
    return arena_printf(view->arena, "slot %d", ((const Slot *)row)->shard);
}

static const Table SLOTS_TABLE = {.key = "slots",
                                  .title = "Slots of the shard ConfigMap",
                                  .columns = SLOT_COLUMNS,
                                  .list = list_slots,
                                  .id = slot_id};

static void write_caveats(const View *view, Doc *doc)
{
    const Fleet *fleet = view->fleet;
    if (!snapshot_settled(view->snapshot, KINDS_FLEET))
        return;
    bool any_observed = fleet->observed;
    EACH (const Controller, controller, fleet->controllers)
        any_observed |= controller->observed;
    if (fleet->unpredictable)
        doc_line(doc, ROLE_WARNING, "There is no prediction: %s.", fleet->unpredictable);
    else if (!any_observed)
        doc_line(doc, ROLE_PREDICTED,
                 "This map is a prediction (~): without the pods' metrics, who really owns what is unknown.");
    if (!version_at_least(fleet->version, 2, 12))
        doc_line(doc, ROLE_WARNING,
                 "Predictions are unverified for Argo CD %s: the formulas are those of 2.12 and later.",
                 fleet->version);
}

static Cell fleet_mode(const View *, const void *row)
{
    const Fleet *fleet = row;
    return text_cell(!fleet->workload && !fleet->controllers->len ? NULL
                     : fleet->settings.dynamic                    ? "dynamic"
                                                                  : "static",
                     ROLE_PLAIN);
}

static const Column SHARD_FACTS[] = {
    {.key = "algorithm", VIA(Fleet, algorithm, Algorithm, name)},
    {.key = "replicas", .format = AS_NUMBER, FIELD(Fleet, replicas)},
    {.key = "mode", .get = fleet_mode},
    {.key = "observed", .format = AS_BOOL, FIELD(Fleet, observed)},
    {},
};

static void prepare(View *view)
{
    view->facts = view->fleet;
}

bool shards_lack(const View *view, const Choice *, GPtrArray *keys)
{
    EACH (const FleetApp, row, view->fleet->apps)
        if (row->app->outline && !app_is_plainly_owned(row))
            g_ptr_array_add(keys, (char *)row->app->record.key);
    return !fleet_needs_weights(view->fleet);
}

const Page SHARDS_PAGE = {
    .name = "shards",
    .title = "Shards",
    .panels =
        {
            {.write = write_caveats, .optional = true},
            {.table = &SHARD_MAP, .is_map = true, .focused = true, .screen_only = true},
            {.table = &SHARDS_TABLE},
            {.table = &PODS_TABLE, .command_only = true},
            {.table = &SLOTS_TABLE, .optional = true},
            {.table = &CLUSTERS_TABLE, .grows = true},
            {.charts = list_controller_charts, .extra = true, .screen_only = true},
        },
    .needs = KINDS_FLEET,
    .lacks = shards_lack,
    .main = KIND(POD) | KIND(CLUSTER),
    .facts = SHARD_FACTS,
    .prepare = prepare,
};

static void write_shard(const View *view, Doc *doc)
{
    const Controller *controller = table_find(view, &SHARDS_TABLE, view->place.subject);
    if (!controller) {
        doc_line(doc, ROLE_DIM, "It is gone.");
        return;
    }
    Arena *arena = view->arena;
    const Cell pod = shard_pod(view, controller), note = shard_note(view, controller);
    const char *restarts = controller->pod ? text_count(arena, controller->pod->restarts, "restart") : NULL;
    doc_field(doc, arena_printf(arena, "shard %s", format_number(arena, known_int(controller->shard))),
              pod.role,
              restarts ? arena_printf(arena, "%s · %s · %s", pod.text,
                                      controller->pod->ready ? "ready" : "not ready", restarts)
                       : pod.shown);
    doc_field(doc, "works by",
              shard_settings(view, controller).role == ROLE_WARNING ? ROLE_WARNING : ROLE_PLAIN,
              shard_settings(view, controller).text);
    doc_field(doc, "observed", ROLE_PLAIN, format_extent(arena, controller->apps, controller->clusters));
    doc_field(doc, "predicted", ROLE_PREDICTED,
              format_extent(arena, controller->predicted_apps, controller->predicted_clusters));
    if (controller->observed)
        doc_field(doc, "load", ROLE_PLAIN,
                  arena_printf(arena, "%s resources · %s a reconcile · %s",
                               format_number(arena, controller->resources),
                               format_duration(arena, controller->mean_reconcile),
                               format_bytes(arena, controller->scrape->memory)));
    doc_field(doc, "note", note.role, text_or(note.text, NULL));
}

// Those that it owns, and those that it should.
static void list_shard_clusters(const View *view, GPtrArray *rows)
{
    const Controller *controller = table_find(view, &SHARDS_TABLE, view->place.subject);
    GPtrArray *all = arena_list(view->arena);
    CLUSTERS_TABLE.list(view, all);
    EACH (Cluster, cluster, all)
        if (controller && (controller_has_cluster(controller, cluster) ||
                           (cluster->placement.shard == controller->shard && controller->shard != NONE)))
            g_ptr_array_add(rows, cluster);
}

static const Table SHARD_CLUSTERS_TABLE = {
    .title = "Clusters", .list = list_shard_clusters, CLUSTER_ROWS, .empty = "It has no clusters."};

const Page SHARD_PAGE = {.name = "shard",
                         .title = "Shard",
                         .panels = {{.write = write_shard, .title = "Shard"},
                                    {.charts = list_pod_charts, .screen_only = true},
                                    {.table = &SHARD_CLUSTERS_TABLE, .grows = true, .focused = true}}};
