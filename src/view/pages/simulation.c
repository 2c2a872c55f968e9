// The resharding simulator and its plan.
#include "analysis/simulation/plan.h"
#include "view/pages/pages.h"
#include "view/pages/sizing.h"

constexpr int NAMES_SHOWN = 5;
constexpr int CLUSTERS_DRAWN = 40;
static const char WORKING[] = "working it out…";

const Simulation *simulation_of(const View *view)
{
    return view->place.page == &SIMULATION_PAGE || view->place.page == &PLAN_PAGE ? view->facts : NULL;
}

static bool prepare_some(View *view, Deadline deadline)
{
    g_autoptr(GError) error = NULL;
    const SimulationChoices *choices = view->place.choices;
    if (!view->work)
        view->work = simulator_new(view->arena, view->fleet, choices->what_if, &error);
    view->error = error ? arena_strdup(view->arena, error->message) : NULL;
    view->facts = error ? NULL : simulator_work(view->work, deadline);
    return view->error || view->facts;
}

static const char *extent(const View *view, Tally tally)
{
    return format_extent(view->arena, tally.apps, tally.clusters);
}

static const char *pod_numbers(const View *view, const GPtrArray *pods)
{
    return arena_printf(view->arena, "pod%s %s", pods->len == 1 ? "" : "s",
                        text_join(view->arena, pods, NAMES_SHOWN));
}

static void write_bare_scale(const View *view, Doc *doc)
{
    const BareScale *scale = &simulation_of(view)->bare_scale;
    const Fleet *fleet = view->fleet;
    if (simulation_of(view)->change.replicas == fleet_pod_count(fleet))
        return;
    GPtrArray *effects = arena_list(view->arena);
    if (fleet->settings.dynamic)
        g_ptr_array_add(
            effects, arena_printf(view->arena, "old pods divide by %d until they restart", fleet->replicas));
    if (scale->idle_pods->len)
        g_ptr_array_add(effects,
                        arena_printf(view->arena, "%s would sit idle", pod_numbers(view, scale->idle_pods)));
    if (scale->doubling_pods->len)
        g_ptr_array_add(effects, arena_printf(view->arena, "%s would double shard 0",
                                              pod_numbers(view, scale->doubling_pods)));
    if (scale->shared.apps)
        g_ptr_array_add(effects, arena_printf(view->arena, "%s would have several controllers",
                                              extent(view, scale->shared)));
    if (scale->unowned.apps)
        g_ptr_array_add(effects, arena_printf(view->arena, "%s would have no controller (%s)",
                                              extent(view, scale->unowned),
                                              text_join(view->arena, scale->orphans, NAMES_SHOWN)));
    const Role role = scale->unowned.apps || scale->shared.apps ? ROLE_BAD
                      : effects->len                            ? ROLE_WARNING
                                                                : ROLE_PLAIN;
    doc_line(doc, role, "%sWith kubectl scale alone, %s.", role_mark(role),
             effects->len ? text_join(view->arena, effects, effects->len)
                          : "every app would still have one controller");
}

static const char *range(const View *view, int low, int high)
{
    return low == high ? arena_printf(view->arena, "%d", low)
                       : arena_printf(view->arena, "%d to %d", low, high);
}

static void write_new_cluster(const View *view, Doc *doc)
{
    const WhatIf *change = &simulation_of(view)->change;
    const Spread *spread = &simulation_of(view)->spread;
    doc_add(doc, ROLE_SIMULATED, "A new cluster with %s ",
            text_count(view->arena, change->added_apps, "app"));
    if (change->added_pin != NONE)
        doc_add(doc, ROLE_SIMULATED, "is pinned to shard %d", change->added_pin);
    else
        doc_add(doc, ROLE_SIMULATED, "may land on %s, as its ID is random",
                text_count(view->arena, spread->landing_shards, "shard"));
    doc_line(doc, ROLE_SIMULATED,
             "; over %d IDs, %s clusters and %s apps move, and the busiest ÷ mean is %.2f to %.2f.",
             spread->samples, range(view, spread->fewest_moved.clusters, spread->most_moved.clusters),
             range(view, spread->fewest_moved.apps, spread->most_moved.apps), spread->best_imbalance,
             spread->worst_imbalance);
}

static void write_pins(const View *view, Doc *doc)
{
    const Simulation *simulation = simulation_of(view);
    const WhatIf *change = &simulation->change;
    GPtrArray *invalid = arena_list(view->arena);
    EACH (const Move, move, simulation->moves)
        if (move->pin_invalid)
            g_ptr_array_add(invalid, arena_printf(view->arena, "%s (%d)", move->cluster->name, move->pin));
    if (invalid->len)
        doc_line(doc, ROLE_WARNING, "%sPins that would name no shard: %s.", role_mark(ROLE_WARNING),
                 text_join(view->arena, invalid, NAMES_SHOWN));
    if (!change->balance)
        return;
    doc_line(doc, ROLE_SIMULATED, "Balanced by %s with %s, %sto within 5%% of the best possible.",
             load_name(change->load), text_count(view->arena, simulation->repinned, "pin"),
             simulation->balance_proven ? "" : "likely ");
    if (simulation->giant)
        doc_line(doc, ROLE_WARNING, "%s%s alone is more than a shard's fair share, so no layout can be even.",
                 role_mark(ROLE_WARNING), simulation->giant->cluster->name);
}

static void write_empty_shards(const View *view, Doc *doc)
{
    const WhatIf *change = &simulation_of(view)->change;
    GPtrArray *empty = arena_list(view->arena);
    EACH (const ShardLoad, shard, simulation_of(view)->shards)
        if (shard->shard < change->replicas && !shard->clusters && !shard->failed)
            g_ptr_array_add(empty, (char *)format_number(view->arena, shard->shard));
    if (empty->len && change->added_apps == NONE)
        doc_line(doc, ROLE_WARNING, "%sThe new map leaves %s without a cluster.", role_mark(ROLE_WARNING),
                 pod_numbers(view, empty));
}

static const char *before_and_after(const View *view, const char *before, const char *after)
{
    return text_is(before, after) ? after : arena_printf(view->arena, "%s → %s", before, after);
}

static void write_summary(const View *view, Doc *doc)
{
    const Simulation *simulation = simulation_of(view);
    doc_add(doc, ROLE_BADGE, " SIMULATION ");
    if (!simulation) {
        doc_line(doc, view->error ? ROLE_BAD : ROLE_DIM, " %s", text_or(view->error, WORKING));
        return;
    }
    const WhatIf *change = &simulation->change;
    Arena *arena = view->arena;
    doc_add(doc, ROLE_SIMULATED, " %s replicas · %s",
            before_and_after(view, format_number(arena, view->fleet->replicas),
                             format_number(arena, change->replicas)),
            before_and_after(view, view->fleet->algorithm->name, change->algorithm->name));
    doc_line(doc, ROLE_DIM, " · nothing is changed");
    if (change->added_apps == NONE)
        doc_line(doc, ROLE_PLAIN, "%s would move. Busiest ÷ mean: %s.", extent(view, simulation->moved),
                 before_and_after(view, format_ratio(arena, simulation->imbalance_before),
                                  format_ratio(arena, simulation->imbalance)));
    EACH (const Move, move, simulation->moves)
        if (move->to == NONE)
            doc_line(doc, ROLE_SIMULATED, "%s is removed, with %s.", move->cluster->name,
                     text_count(arena, move->cluster->apps, "app"));
    if (change->added_apps != NONE)
        write_new_cluster(view, doc);
    if (simulation->failed && !simulation->stranded.apps)
        doc_line(doc, ROLE_SIMULATED, "While %s is down, no app loses its last controller.",
                 short_pod_name(simulation->failed->pod->record.name));
    else if (simulation->failed)
        doc_line(doc, ROLE_BAD, "%sWhile %s is down, %s have no controller: no other pod takes them over.",
                 role_mark(ROLE_BAD), short_pod_name(simulation->failed->pod->record.name),
                 extent(view, simulation->stranded));
    write_pins(view, doc);
    write_empty_shards(view, doc);
    write_bare_scale(view, doc);
    write_sizing(view, doc);
}

static Cell load_bar(const View *view, const void *row)
{
    const ShardLoad *shard = row;
    double most = 0;
    EACH (const ShardLoad, other, simulation_of(view)->shards)
        most = fmax(most, fmax(other->load, other->load_before));
    return number_cell(most > 0 ? shard->load / most : 0, shard->failed ? ROLE_BAD : ROLE_SIMULATED);
}

static Cell load_change(const View *view, const void *row)
{
    const ShardLoad *shard = row;
    const int change = shard->apps - shard->apps_before;
    return (Cell){.number = change,
                  .role = change > 0 ? ROLE_ADDED : ROLE_REMOVED,
                  .shown = change ? arena_printf(view->arena, "%+d", change) : ""};
}

// What arrives and leaves comes first, as the line may be cut.
static Cell load_members(const View *view, const void *row)
{
    const ShardLoad *shard = row;
    GString *text = arena_string(view->arena);
    g_string_append(text, shard->failed                                          ? "down:  "
                          : shard->shard >= simulation_of(view)->change.replicas ? "gone:  "
                                                                                 : "");
    static const struct {
        bool here, was_here;
        const char *sign;
    } GROUPS[] = {{.here = true, .was_here = false, .sign = "▶"},
                  {.here = false, .was_here = true, .sign = "◀"},
                  {.here = true, .was_here = true, .sign = ""}};
    int drawn = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(GROUPS); i++)
        EACH (const Move, move, simulation_of(view)->moves)
            if ((move->to == shard->shard) == GROUPS[i].here &&
                (move->from == shard->shard) == GROUPS[i].was_here && drawn++ < CLUSTERS_DRAWN)
                g_string_append_printf(text, "%s%s  ", GROUPS[i].sign, move->cluster->name);
    return text_cell(g_strchomp(text->str), shard->failed ? ROLE_BAD : ROLE_PLAIN);
}

static const Column LOAD_COLUMNS[] = {
    {.key = "shard", .title = "shard", .format = AS_NUMBER, FIELD(ShardLoad, shard)},
    {.title = "load", .format = AS_BAR, .get = load_bar, .least = 12},
    {.key = "appsBefore", .title = "before", .format = AS_NUMBER, FIELD(ShardLoad, apps_before), .spare = 1},
    {.key = "apps", .title = "apps", .format = AS_NUMBER, FIELD(ShardLoad, apps)},
    {.title = "change", .format = AS_NUMBER, .get = load_change},
    {.key = "memoryBytesBefore", .format = AS_BYTES, FIELD(ShardLoad, memory_before)},
    {.key = "estimatedMemoryBytes", .title = "memory", .format = AS_BYTES, .get = shard_memory_estimate},
    {.key = "overLimit", .format = AS_BOOL, .get = shard_over_limit},
    {.key = "clusters", .format = AS_NUMBER, FIELD(ShardLoad, clusters)},
    {.key = "load", .format = AS_NUMBER, FIELD(ShardLoad, load)},
    {.title = "clusters (▶ arrives, ◀ leaves)",

     .get = load_members,
     .least = 30,
     .searched = true},
    {},
};

static void list_loads(const View *view, GPtrArray *rows)
{
    rows_add(rows, simulation_of(view) ? simulation_of(view)->shards : NULL);
}

static void list_remaining_loads(const View *view, GPtrArray *rows)
{
    list_loads(view, rows);
    g_ptr_array_set_size(rows, simulation_of(view) ? simulation_of(view)->change.replicas : 0);
}

// The pod that has the shard now, so that a key can fail it.
const char *shard_load_id(const View *view, const void *row)
{
    const int shard = ((const ShardLoad *)row)->shard;
    EACH (const Controller, controller, view->fleet->controllers)
        if (controller->shard == shard)
            return controller->pod->record.name;
    return arena_printf(view->arena, "shard %d", shard);
}

static const Table LOADS_TABLE = {.title = "Shards afterwards",
                                  .columns = LOAD_COLUMNS,
                                  .list = list_loads,
                                  .id = shard_load_id,
                                  .kind = ROW_POD};
static const Table REMAINING_LOADS_TABLE = {
    .key = "shards", .columns = LOAD_COLUMNS, .list = list_remaining_loads};

static const char *alternative_id(const View *, const void *row)
{
    return ((const Alternative *)row)->algorithm->name;
}

static Cell alternative_name(const View *view, const void *row)
{
    const bool chosen = ((const Alternative *)row)->algorithm == simulation_of(view)->change.algorithm;
    return (Cell){.text = alternative_id(view, row),
                  .number = NAN,
                  .role = chosen ? ROLE_SIMULATED : ROLE_PLAIN,
                  .brief = arena_printf(view->arena, "%s%s", chosen ? "▶" : " ", alternative_id(view, row))};
}

static Cell alternative_imbalance(const View *view, const void *row)
{
    const double imbalance = ((const Alternative *)row)->imbalance;
    return (Cell){.number = imbalance, .shown = format_ratio(view->arena, imbalance)};
}

static const Column ALTERNATIVE_COLUMNS[] = {
    {.key = "algorithm",
     .title = "algorithm",

     .get = alternative_name,
     .least = 19,
     .searched = true},
    {.key = "movedClusters", .title = "moves", .format = AS_NUMBER, FIELD(Alternative, moved.clusters)},
    {.key = "movedApps", .title = "apps", .format = AS_NUMBER, FIELD(Alternative, moved.apps)},
    {.key = "imbalance", .title = "peak", .format = AS_NUMBER, .get = alternative_imbalance},
    {},
};

static void list_alternatives(const View *view, GPtrArray *rows)
{
    rows_add(rows, simulation_of(view) ? simulation_of(view)->alternatives : NULL);
}

static const Table ALTERNATIVES_TABLE = {.key = "algorithms",
                                         .title = "Algorithms · peak is busiest ÷ mean",
                                         .columns = ALTERNATIVE_COLUMNS,
                                         .list = list_alternatives,
                                         .id = alternative_id};

static Cell move_to(const View *, const void *row)
{
    const Move *move = row;
    return int_cell(move->to, move->to == move->from ? ROLE_DIM : ROLE_SIMULATED);
}

static Cell move_note(const View *, const void *row)
{
    const Move *move = row;
    if (move->stranded || move->pin_invalid)
        return text_cell(move->stranded ? "no controller" : "invalid pin", ROLE_BAD);
    return text_cell(move->to == NONE           ? "removed"
                     : move->repinned           ? "new pin"
                     : move_changes_shard(move) ? "moves"
                     : move->pin != NONE        ? "pinned"
                                                : "",
                     ROLE_SIMULATED);
}

static const Column MOVE_COLUMNS[] = {
    {.key = "name",
     .title = "cluster",

     VIA(Move, cluster, Cluster, name),
     .least = 12,
     .searched = true},
    {.key = "server", VIA(Move, cluster, Cluster, server), .searched = true},
    {.key = "apps", .title = "apps", .format = AS_NUMBER, VIA(Move, cluster, Cluster, apps)},
    {.key = "from", .title = "from", .format = AS_NUMBER, FIELD(Move, from)},
    {.key = "to", .title = "to", .format = AS_NUMBER, .get = move_to},
    {.key = "pin", .format = AS_NUMBER, FIELD(Move, pin)},
    {.key = "pinInvalid", .format = AS_BOOL, FIELD(Move, pin_invalid)},
    {.title = "note", .get = move_note, .spare = 1, .searched = true},
    {},
};

static int compare_moves(const void *left, const void *right)
{
    const Move *a = *(Move *const *)left, *b = *(Move *const *)right;
    const int moving = (b->to != b->from) - (a->to != a->from);
    return moving ? moving : strcmp(a->cluster->name, b->cluster->name);
}

static void list_moves(const View *view, GPtrArray *rows)
{
    rows_add(rows, simulation_of(view) ? simulation_of(view)->moves : NULL);
    g_ptr_array_sort(rows, compare_moves);
}

static const char *move_id(const View *, const void *row)
{
    return ((const Move *)row)->cluster->server;
}

static const Table MOVES_TABLE = {.key = "clusters",
                                  .title = "Clusters",
                                  .columns = MOVE_COLUMNS,
                                  .list = list_moves,
                                  .id = move_id,
                                  .opens = &CLUSTER_PAGE,
                                  .kind = ROW_CLUSTER};

static void write_plan(const View *view, Doc *doc)
{
    const SimulationChoices *choices = view->place.choices;
    doc_code(doc, choices->written_plan ? choices->written_plan
                  : simulation_of(view) ? plan_text(view->arena, simulation_of(view))
                                        : text_or(view->error, WORKING));
}

// Unknown while it depends on a new cluster's ID.
static Cell moved_clusters(const View *, const void *row)
{
    const Spread *spread = &((const Simulation *)row)->spread;
    return int_cell(spread->fewest_moved.clusters == spread->most_moved.clusters ? spread->most_moved.clusters
                                                                                 : NONE,
                    ROLE_PLAIN);
}

static Cell moved_apps(const View *, const void *row)
{
    const Spread *spread = &((const Simulation *)row)->spread;
    return int_cell(spread->fewest_moved.apps == spread->most_moved.apps ? spread->most_moved.apps : NONE,
                    ROLE_PLAIN);
}

static const Column SIMULATION_FACTS[] = {
    {.key = "algorithm", VIA(Simulation, change.algorithm, Algorithm, name)},
    {.key = "replicas", .format = AS_NUMBER, FIELD(Simulation, change.replicas)},
    {.key = "movedClusters", .format = AS_NUMBER, .get = moved_clusters},
    {.key = "movedApps", .format = AS_NUMBER, .get = moved_apps},
    {.key = "mostMovedClusters", .format = AS_NUMBER, FIELD(Simulation, spread.most_moved.clusters)},
    {.key = "mostMovedApps", .format = AS_NUMBER, FIELD(Simulation, spread.most_moved.apps)},
    {.key = "imbalanceBefore", .format = AS_NUMBER, FIELD(Simulation, imbalance_before)},
    {.key = "imbalance", .format = AS_NUMBER, FIELD(Simulation, imbalance)},
    {.key = "strandedApps", .format = AS_NUMBER, FIELD(Simulation, stranded.apps)},
    {.key = "scaleOnlyUnownedApps", .format = AS_NUMBER, FIELD(Simulation, bare_scale.unowned.apps)},
    {.key = "scaleOnlySharedApps", .format = AS_NUMBER, FIELD(Simulation, bare_scale.shared.apps)},
    {.key = "memoryLimitBytes", .format = AS_BYTES, VIA(Simulation, sizing, Sizing, limit)},
    {.key = "sizing", .get = sizing_verdict},
    {.key = "recommendedReplicas", .format = AS_NUMBER, VIA(Simulation, sizing, Sizing, advice.replicas)},
    {.key = "recommendedAlgorithm", .get = sizing_algorithm},
    {.key = "recommendedPins", .format = AS_NUMBER, VIA(Simulation, sizing, Sizing, advice.pins)},
    {},
};

const Page SIMULATION_PAGE = {
    .name = "simulate",
    .title = "Simulation",
    .panels =
        {
            {.write = write_summary, .key = "summary"},
            {.table = &SIMULATED_MAP, .is_map = true, .focused = true, .optional = true, .screen_only = true},
            {.table = &LOADS_TABLE},
            {.table = &REMAINING_LOADS_TABLE, .command_only = true},
            {.table = &ALTERNATIVES_TABLE},
            {.table = &MOVES_TABLE, .beside = true, .grows = true},
            {.write = write_plan, .key = "plan", .command_only = true},
        },
    .needs = KINDS_FLEET,
    .main = KIND(CLUSTER),
    .facts = SIMULATION_FACTS,
    .prepare_some = prepare_some,
};

// Unlike the simulation, the plan does not compare the algorithms.
static bool plan_lacks(const View *view, const Choice *choice, GPtrArray *keys)
{
    const Algorithm *algorithm = ((const SimulationChoices *)view->place.choices)->what_if.algorithm;
    return shards_lack(view, choice, keys) && !(algorithm && algorithm->weighs_apps);
}

const Page PLAN_PAGE = {
    .name = "plan",
    .title = "Plan",
    .panels = {{.write = write_plan,
                .title = "Plan · argotop changes nothing: you run this",
                .key = "plan",
                .grows = true}},
    .needs = KINDS_FLEET,
    .lacks = plan_lacks,
    .main = KIND(CLUSTER),
    .prepare_some = prepare_some,
};
