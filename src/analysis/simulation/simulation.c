// Places the clusters anew, and adds up what moves.
#include "analysis/simulation/simulation.h"

#include "analysis/sharding/balance.h"
#include "analysis/simulation/bare_scale.h"
#include "analysis/simulation/sizing.h"
#include "util/text.h"

#include <inttypes.h>

// How many placements are spent on trying IDs for a new cluster.
enum { SAMPLE_EFFORT = 6000, FEWEST_SAMPLES = 6, MOST_SAMPLES = 200 };

typedef struct {
    Arena *arena;
    Simulation *simulation;
    GPtrArray *staying; // the moves of all clusters but the removed one
    ShardInput *inputs; // of those, with room for one more
    Placement *map;
} Bench;

const char *load_name(Load load)
{
    static const char *const NAMES[LOAD_COUNT] = {"apps", "resources", "reconcile"};
    return NAMES[load];
}

int fleet_pod_count(const Fleet *fleet)
{
    return fleet->workload ? fleet->workload->replicas : (int)fleet->controllers->len;
}

double cluster_load(const Cluster *cluster, Load load)
{
    if (!cluster_has_work(cluster))
        return 0;
    return load == LOAD_APPS        ? cluster->apps
           : load == LOAD_RESOURCES ? cluster->resources
                                    : cluster->reconcile_load;
}

// Where it really is, when one pod is seen to own it; else where it should be.
static int present_shard(const Cluster *cluster)
{
    return cluster->state == OWNERSHIP_MISPLACED ? cluster->owners->controller->shard
                                                 : cluster->placement.shard;
}

static bool list_moves(Bench *bench, GError **error)
{
    Simulation *simulation = bench->simulation;
    const WhatIf *change = &simulation->change;
    bool removed = false;
    EACH (const Cluster, cluster, simulation->fleet->clusters) {
        Move *move = ARENA_NEW(bench->arena, Move, 1);
        *move = (Move){.cluster = cluster,
                       .from = present_shard(cluster),
                       .to = NONE,
                       .pin = cluster->input.pin,
                       .load = cluster_load(cluster, change->load)};
        if (!(move->load >= 0))
            return fail(error, "no pod has measured the %s of %s yet; balance by apps instead",
                        change->load == LOAD_RESOURCES ? "resources" : "reconcile time", cluster->name);
        g_ptr_array_add(simulation->moves, move);
        if (!removed &&
            (text_is(cluster->name, change->removed) || text_is(cluster->server, change->removed))) {
            removed = true;
            continue;
        }
        bench->inputs[bench->staying->len] = cluster->input;
        g_ptr_array_add(bench->staying, move);
    }
    return removed || !change->removed ||
           fail(error, "there is no cluster \"%s\" to remove", change->removed);
}

static double imbalance_of(const double *loads, int shards)
{
    double total = 0, busiest = 0;
    for (int shard = 0; shard < shards; shard++) {
        total += loads[shard];
        busiest = fmax(busiest, loads[shard]);
    }
    return total > 0 ? busiest * shards / total : NAN;
}

// Rates the bench's map, in which a new cluster stands at index `added`, if that is not past the end.
static Alternative rate_map(const Bench *bench, const Algorithm *algorithm, guint added)
{
    const WhatIf *change = &bench->simulation->change;
    Alternative result = {.algorithm = algorithm};
    double loads[MOST_REPLICAS] = {0};
    for (guint i = 0; i < bench->staying->len; i++) {
        const Move *move = bench->staying->pdata[i];
        const int shard = bench->map[i + (i >= added)].shard;
        if (shard != move->from)
            tally_add(&result.moved, move->cluster);
        if (shard >= 0)
            loads[shard] += move->load;
    }
    if (added <= bench->staying->len && change->load == LOAD_APPS)
        loads[bench->map[added].shard] += change->added_apps;
    result.imbalance = imbalance_of(loads, change->replicas);
    return result;
}

static void place(const Bench *bench, const Algorithm *algorithm)
{
    sharding_place(algorithm, bench->simulation->change.replicas, bench->inputs, bench->staying->len,
                   bench->map);
}

static void compare_algorithms(const Bench *bench)
{
    for (const Algorithm *algorithm = ALGORITHMS; algorithm < ALGORITHMS + ALGORITHM_COUNT; algorithm++) {
        Alternative *alternative = ARENA_NEW(bench->arena, Alternative, 1);
        place(bench, algorithm);
        *alternative = rate_map(bench, algorithm, G_MAXUINT);
        g_ptr_array_add(bench->simulation->alternatives, alternative);
    }
}

// A pin moves only its own cluster: all three algorithms place pinned clusters too, then ignore the result.
static void propose_pins(const Bench *bench)
{
    Simulation *simulation = bench->simulation;
    const int replicas = simulation->change.replicas;
    BalanceItem *items = ARENA_NEW(bench->arena, BalanceItem, bench->staying->len);
    for (guint i = 0; i < bench->staying->len; i++) {
        const Move *move = bench->staying->pdata[i];
        items[i] =
            (BalanceItem){.weight = move->load, .shard = MAX(move->to, 0), .fixed = !move->cluster->secret};
    }
    simulation->balance_proven = balance(items, bench->staying->len, replicas);
    for (guint i = 0; i < bench->staying->len; i++) {
        Move *move = bench->staying->pdata[i];
        move->repinned = items[i].shard != move->to || move->pin >= replicas;
        if (move->repinned)
            bench->inputs[i].pin = move->pin = move->to = items[i].shard;
    }
}

// IDs are tried evenly from the lowest to the highest, since a cluster's rank is what disturbs the others.
static void try_new_cluster(const Bench *bench)
{
    const WhatIf *change = &bench->simulation->change;
    const guint count = bench->staying->len;
    Spread *spread = &bench->simulation->spread;
    *spread = (Spread){.samples = CLAMP(SAMPLE_EFFORT / ((int)count + 1), FEWEST_SAMPLES, MOST_SAMPLES),
                       .fewest_moved = {.clusters = INT_MAX, .apps = INT_MAX},
                       .best_imbalance = NAN,
                       .worst_imbalance = NAN};
    ShardInput *inputs = ARENA_NEW(bench->arena, ShardInput, count + 1);
    bool landed[MOST_REPLICAS] = {0};
    for (int sample = 0; sample < spread->samples; sample++) {
        const uint64_t start = (uint64_t)UINT32_MAX * (uint64_t)sample / (uint64_t)(spread->samples - 1);
        const char *id = arena_printf(bench->arena, "%08" PRIx64 "-0000-4000-8000-%012x", start,
                                      (unsigned)sample * 2654435761U);
        guint rank = 0;
        while (rank < count && strcmp(bench->inputs[rank].id, id) < 0)
            rank++;
        for (guint i = 0; i < count; i++)
            inputs[i + (i >= rank)] = bench->inputs[i];
        inputs[rank] = (ShardInput){.id = id, .pin = change->added_pin, .weight = change->added_apps};
        sharding_place(change->algorithm, change->replicas, inputs, count + 1, bench->map);

        const Alternative outcome = rate_map(bench, change->algorithm, rank);
        spread->landing_shards += !landed[bench->map[rank].shard];
        landed[bench->map[rank].shard] = true;
        spread->fewest_moved.clusters = MIN(spread->fewest_moved.clusters, outcome.moved.clusters);
        spread->fewest_moved.apps = MIN(spread->fewest_moved.apps, outcome.moved.apps);
        spread->most_moved.clusters = MAX(spread->most_moved.clusters, outcome.moved.clusters);
        spread->most_moved.apps = MAX(spread->most_moved.apps, outcome.moved.apps);
        spread->best_imbalance = fmin(spread->best_imbalance, outcome.imbalance);
        spread->worst_imbalance = fmax(spread->worst_imbalance, outcome.imbalance);
    }
}

static void count_move(Simulation *simulation, Move *move)
{
    move->pin_invalid =
        move->to != NONE && move->pin != NONE && (move->pin < 0 || move->pin >= simulation->change.replicas);
    move->stranded = move->to != NONE && move->to == simulation->lost_shard && move->load > 0;
    simulation->repinned += move->repinned;
    if (move->stranded)
        tally_add(&simulation->stranded, move->cluster);
    if (move_changes_shard(move))
        tally_add(&simulation->moved, move->cluster);
}

static void sum_up(const Bench *bench)
{
    Simulation *simulation = bench->simulation;
    const WhatIf *change = &simulation->change;
    const int before = simulation->fleet->replicas, count = MAX(before, change->replicas);
    ShardLoad *shards = ARENA_NEW(bench->arena, ShardLoad, count);
    double loads[MOST_REPLICAS] = {0}, loads_before[MOST_REPLICAS] = {0}, total = 0;
    const Move *heaviest = NULL;
    EACH (Move, move, simulation->moves) {
        count_move(simulation, move);
        if (move->from >= 0 && move->from < count) {
            shards[move->from].apps_before += move->cluster->apps;
            loads_before[move->from] += move->load;
        }
        if (move->to < 0)
            continue;
        shards[move->to].clusters++;
        shards[move->to].apps += move->cluster->apps;
        loads[move->to] += move->load;
        total += move->load;
        heaviest = !heaviest || move->load > heaviest->load ? move : heaviest;
    }
    if (change->added_pin != NONE) {
        shards[change->added_pin].clusters++;
        shards[change->added_pin].apps += change->added_apps;
        loads[change->added_pin] += change->load == LOAD_APPS ? change->added_apps : 0;
    }
    for (int shard = 0; shard < count; shard++) {
        shards[shard].shard = shard;
        shards[shard].load = loads[shard];
        shards[shard].load_before = loads_before[shard];
        shards[shard].memory = shards[shard].memory_before = NAN;
        shards[shard].failed = simulation->lost_shard == shard;
        g_ptr_array_add(simulation->shards, &shards[shard]);
    }
    simulation->imbalance = imbalance_of(loads, change->replicas);
    simulation->imbalance_before = imbalance_of(loads_before, before);
    if (heaviest && heaviest->load > total / change->replicas * BALANCE_TOLERANCE)
        simulation->giant = heaviest;
}

static int compare_heaviest_first(const void *a, const void *b)
{
    return compare_numbers((*(Move *const *)b)->load, (*(Move *const *)a)->load);
}

static bool check_change(Simulation *simulation, GError **error)
{
    const Fleet *fleet = simulation->fleet;
    WhatIf *change = &simulation->change;
    if (fleet->unpredictable || !snapshot_has(fleet->snapshot, KIND_APP))
        return fail(error, "nothing to simulate from: %s",
                    text_or(fleet->unpredictable, "the apps have not been read"));
    change->replicas = change->replicas == NONE ? fleet->replicas : change->replicas;
    change->algorithm = change->algorithm ? change->algorithm : fleet->algorithm;
    if (change->added_pin != NONE && (change->added_pin < 0 || change->added_pin >= change->replicas))
        return fail(error, "the new cluster's pin must be a shard from 0 to %d", change->replicas - 1);
    EACH (const Controller, controller, fleet->controllers)
        if (text_is(controller->pod->record.name, change->failed_pod))
            simulation->failed = controller;
    simulation->lost_shard = simulation->failed ? simulation->failed->shard : NONE;
    EACH (const Controller, other, fleet->controllers)
        if (other != simulation->failed && other->shard == simulation->lost_shard && other->pod->ready)
            simulation->lost_shard = NONE;
    return simulation->failed || !change->failed_pod ||
           fail(error, "there is no controller pod \"%s\" to fail", change->failed_pod);
}

static bool set_up(Bench *bench, Arena *arena, const Fleet *fleet, WhatIf change, GError **error)
{
    Simulation *simulation = ARENA_NEW(arena, Simulation, 1);
    *simulation = (Simulation){.fleet = fleet,
                               .change = change,
                               .moves = arena_list(arena),
                               .shards = arena_list(arena),
                               .alternatives = arena_list(arena)};
    simulation->change.removed = arena_strdup(arena, change.removed);
    simulation->change.failed_pod = arena_strdup(arena, change.failed_pod);
    const guint room = fleet->clusters->len + 1;
    *bench = (Bench){.arena = arena,
                     .simulation = simulation,
                     .staying = arena_list(arena),
                     .inputs = ARENA_NEW(arena, ShardInput, room),
                     .map = ARENA_NEW(arena, Placement, room)};
    return check_change(simulation, error) && list_moves(bench, error);
}

static void lay_out(const Bench *bench)
{
    const WhatIf *change = &bench->simulation->change;
    place(bench, change->algorithm);
    for (guint i = 0; i < bench->staying->len; i++)
        ((Move *)bench->staying->pdata[i])->to = bench->map[i].shard;
    if (change->balance)
        propose_pins(bench);
    sum_up(bench);
}

const Simulation *simulate_layout(Arena *arena, const Fleet *fleet, WhatIf change, GError **error)
{
    Bench bench;
    if (!set_up(&bench, arena, fleet, change, error))
        return NULL;
    lay_out(&bench);
    return bench.simulation;
}

const Simulation *simulate(Arena *arena, const Fleet *fleet, WhatIf change, GError **error)
{
    Bench bench;
    if (!set_up(&bench, arena, fleet, change, error))
        return NULL;
    Simulation *simulation = bench.simulation;
    compare_algorithms(&bench);
    lay_out(&bench);
    if (change.added_apps != NONE)
        try_new_cluster(&bench);
    else
        simulation->spread = (Spread){.fewest_moved = simulation->moved, .most_moved = simulation->moved};
    g_ptr_array_sort(simulation->moves, compare_heaviest_first);
    simulation->bare_scale = bare_scale(arena, fleet, simulation->change.replicas);
    simulation->sizing = size_up(arena, simulation);
    return simulation;
}
