// Places the clusters anew, and adds up what moves.
#include "analysis/simulation/simulation.h"

#include "analysis/sharding/balance.h"
#include "analysis/sharding/ring.h"
#include "analysis/simulation/bare_scale.h"
#include "analysis/simulation/sizing.h"
#include "util/text.h"

#include <inttypes.h>

// How many placements are spent on trying IDs for a new cluster.
constexpr int SAMPLE_EFFORT = 6000;
constexpr int FEWEST_SAMPLES = 6;
constexpr int MOST_SAMPLES = 200;

struct Simulator {
    Arena *arena;
    Simulation *simulation;
    GPtrArray *staying; // the moves of all clusters but the removed one
    ShardInput *inputs; // of those, with room for one more
    Placement *map;
    int samples_done;
    bool landed[MOST_REPLICAS]; // the shards that the new cluster has come to
    Sizing *sizing;
};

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

static bool list_moves(Simulator *simulator, GError **error)
{
    Simulation *simulation = simulator->simulation;
    const WhatIf *change = &simulation->change;
    bool removed = false;
    EACH (const Cluster, cluster, simulation->fleet->clusters) {
        Move *move = ARENA_NEW(simulator->arena, Move, 1);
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
        simulator->inputs[simulator->staying->len] = cluster->input;
        g_ptr_array_add(simulator->staying, move);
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

// Rates the simulator's map, in which a new cluster stands at index `added`, if that is not past the end.
static Alternative rate_map(const Simulator *simulator, const Algorithm *algorithm, guint added)
{
    const WhatIf *change = &simulator->simulation->change;
    Alternative result = {.algorithm = algorithm};
    double loads[MOST_REPLICAS] = {};
    for (guint i = 0; i < simulator->staying->len; i++) {
        const Move *move = simulator->staying->pdata[i];
        const int shard = simulator->map[i + (i >= added)].shard;
        if (shard != move->from)
            tally_add(&result.moved, move->cluster);
        if (shard >= 0)
            loads[shard] += move->load;
    }
    if (added <= simulator->staying->len && change->load == LOAD_APPS)
        loads[simulator->map[added].shard] += change->added_apps;
    result.imbalance = imbalance_of(loads, change->replicas);
    return result;
}

static void place(const Simulator *simulator, const Algorithm *algorithm)
{
    sharding_place(algorithm, simulator->simulation->change.replicas, simulator->inputs,
                   simulator->staying->len, simulator->map);
}

static void try_algorithm(const Simulator *simulator, const Algorithm *algorithm)
{
    Alternative *alternative = ARENA_NEW(simulator->arena, Alternative, 1);
    place(simulator, algorithm);
    *alternative = rate_map(simulator, algorithm, G_MAXUINT);
    g_ptr_array_add(simulator->simulation->alternatives, alternative);
}

// A pin moves only its own cluster: all three algorithms place pinned clusters too, then ignore the result.
static void propose_pins(const Simulator *simulator)
{
    Simulation *simulation = simulator->simulation;
    const int replicas = simulation->change.replicas;
    BalanceItem *items = ARENA_NEW(simulator->arena, BalanceItem, simulator->staying->len);
    for (guint i = 0; i < simulator->staying->len; i++) {
        const Move *move = simulator->staying->pdata[i];
        items[i] =
            (BalanceItem){.weight = move->load, .shard = MAX(move->to, 0), .fixed = !move->cluster->secret};
    }
    simulation->balance_proven = balance(items, simulator->staying->len, replicas);
    for (guint i = 0; i < simulator->staying->len; i++) {
        Move *move = simulator->staying->pdata[i];
        move->repinned = items[i].shard != move->to || move->pin >= replicas;
        if (move->repinned)
            simulator->inputs[i].pin = move->pin = move->to = items[i].shard;
    }
}

static void begin_spread(Simulator *simulator)
{
    Simulation *simulation = simulator->simulation;
    const int samples =
        CLAMP(SAMPLE_EFFORT / ((int)simulator->staying->len + 1), FEWEST_SAMPLES, MOST_SAMPLES);
    if (simulation->change.added_apps == NONE)
        simulation->spread = (Spread){.fewest_moved = simulation->moved, .most_moved = simulation->moved};
    else
        simulation->spread = (Spread){.samples = samples,
                                      .fewest_moved = {.clusters = INT_MAX, .apps = INT_MAX},
                                      .best_imbalance = NAN,
                                      .worst_imbalance = NAN};
}

// IDs are tried evenly from the lowest to the highest, since a cluster's rank is what disturbs the others.
static void try_new_cluster(Simulator *simulator, int sample)
{
    const WhatIf *change = &simulator->simulation->change;
    const guint count = simulator->staying->len;
    Spread *spread = &simulator->simulation->spread;
    g_autofree ShardInput *inputs = g_new(ShardInput, count + 1);
    const uint64_t start = (uint64_t)UINT32_MAX * (uint64_t)sample / (uint64_t)(spread->samples - 1);
    const char *id = arena_printf(simulator->arena, "%08" PRIx64 "-0000-4000-8000-%012x", start,
                                  (unsigned)sample * 2654435761U);
    guint rank = 0;
    while (rank < count && strcmp(simulator->inputs[rank].id, id) < 0)
        rank++;
    for (guint i = 0; i < count; i++)
        inputs[i + (i >= rank)] = simulator->inputs[i];
    inputs[rank] = (ShardInput){.id = id, .pin = change->added_pin, .weight = change->added_apps};
    sharding_place(change->algorithm, change->replicas, inputs, count + 1, simulator->map);

    const Alternative outcome = rate_map(simulator, change->algorithm, rank);
    spread->landing_shards += !simulator->landed[simulator->map[rank].shard];
    simulator->landed[simulator->map[rank].shard] = true;
    spread->fewest_moved.clusters = MIN(spread->fewest_moved.clusters, outcome.moved.clusters);
    spread->fewest_moved.apps = MIN(spread->fewest_moved.apps, outcome.moved.apps);
    spread->most_moved.clusters = MAX(spread->most_moved.clusters, outcome.moved.clusters);
    spread->most_moved.apps = MAX(spread->most_moved.apps, outcome.moved.apps);
    spread->best_imbalance = fmin(spread->best_imbalance, outcome.imbalance);
    spread->worst_imbalance = fmax(spread->worst_imbalance, outcome.imbalance);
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

static void sum_up(const Simulator *simulator)
{
    Simulation *simulation = simulator->simulation;
    const WhatIf *change = &simulation->change;
    const int before = simulation->fleet->replicas, count = MAX(before, change->replicas);
    ShardLoad *shards = ARENA_NEW(simulator->arena, ShardLoad, count);
    double loads[MOST_REPLICAS] = {}, loads_before[MOST_REPLICAS] = {}, total = 0;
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

static bool set_up(Simulator *simulator, Arena *arena, const Fleet *fleet, WhatIf change, GError **error)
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
    *simulator = (Simulator){.arena = arena,
                             .simulation = simulation,
                             .staying = arena_list(arena),
                             .inputs = ARENA_NEW(arena, ShardInput, room),
                             .map = ARENA_NEW(arena, Placement, room)};
    return check_change(simulation, error) && list_moves(simulator, error);
}

static void lay_out(const Simulator *simulator)
{
    const WhatIf *change = &simulator->simulation->change;
    place(simulator, change->algorithm);
    for (guint i = 0; i < simulator->staying->len; i++)
        ((Move *)simulator->staying->pdata[i])->to = simulator->map[i].shard;
    if (change->balance)
        propose_pins(simulator);
    sum_up(simulator);
}

const Simulation *simulate_layout(Arena *arena, const Fleet *fleet, WhatIf change, GError **error)
{
    Simulator simulator;
    if (!set_up(&simulator, arena, fleet, change, error))
        return NULL;
    lay_out(&simulator);
    return simulator.simulation;
}

Simulator *simulator_new(Arena *arena, const Fleet *fleet, WhatIf change, GError **error)
{
    Simulator *simulator = ARENA_NEW(arena, Simulator, 1);
    return set_up(simulator, arena, fleet, change, error) ? simulator : NULL;
}

// True when that was the last.
static bool take_step(Simulator *simulator, Deadline deadline)
{
    Simulation *simulation = simulator->simulation;
    if (simulation->alternatives->len < ALGORITHM_COUNT) {
        if (ring_prepare(simulation->change.replicas, deadline))
            try_algorithm(simulator, &ALGORITHMS[simulation->alternatives->len]);
    } else if (!simulation->shards->len) {
        lay_out(simulator);
        begin_spread(simulator);
    } else if (simulator->samples_done < simulation->spread.samples) {
        try_new_cluster(simulator, simulator->samples_done++);
    } else if (!simulator->sizing) {
        g_ptr_array_sort(simulation->moves, compare_heaviest_first);
        simulation->bare_scale = bare_scale(simulator->arena, simulation->fleet, simulation->change.replicas);
        simulation->sizing = simulator->sizing = size_up(simulator->arena, simulation);
    } else {
        return sizing_advise(simulator->sizing, simulation->fleet, deadline);
    }
    return false;
}

const Simulation *simulator_work(Simulator *simulator, Deadline deadline)
{
    while (!take_step(simulator, deadline))
        if (deadline_passed(deadline))
            return NULL;
    return simulator->simulation;
}

const Simulation *simulate(Arena *arena, const Fleet *fleet, WhatIf change, GError **error)
{
    Simulator *simulator = simulator_new(arena, fleet, change, error);
    return simulator ? simulator_work(simulator, NO_DEADLINE) : NULL;
}
