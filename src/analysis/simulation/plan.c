// Writes the plan: risks, commands, Helm values and the way back.
#include "analysis/simulation/plan.h"

#include "analysis/simulation/plan_commands.h"
#include "util/json.h"
#include "util/text.h"

#define ALGORITHM_PARAMETER "controller.sharding.algorithm"

constexpr int NAMES_SHOWN = 6;

typedef struct {
    Arena *arena;
    const Simulation *simulation;
    const Fleet *fleet;
    GString *out;
    Setting divisor, algorithm; // as the next pod would have them
    bool new_pods, new_divisor, new_algorithm;
} Writer;

static void add_line(const Writer *writer, const char *prefix, const char *command)
{
    g_string_append_printf(writer->out, "%s%s\n", prefix, command);
}

static Edit edit_to(const Writer *writer, int pods, const char *divisor, const char *algorithm)
{
    Assignment assignments[2];
    size_t count = 0;
    if (writer->new_divisor)
        assignments[count++] = (Assignment){.setting = writer->divisor, .value = divisor};
    if (writer->new_algorithm)
        assignments[count++] = (Assignment){.setting = writer->algorithm, .value = algorithm};
    return plan_edit(writer->arena, writer->fleet, writer->new_pods ? pods : NONE, assignments, count);
}

static Edit edit_forward(const Writer *writer)
{
    const WhatIf *change = &writer->simulation->change;
    return edit_to(writer, change->replicas, arena_printf(writer->arena, "%d", change->replicas),
                   change->algorithm->name);
}

static bool is_known_unset(Setting setting)
{
    return !setting.value && !isinf(setting.edited_at);
}

// What was not set is unset again. No value is quoted as it was read: it may come from a Secret.
static Edit edit_back(const Writer *writer)
{
    const Fleet *fleet = writer->fleet;
    const int pods = fleet_pod_count(fleet), divisor = text_to_int(writer->divisor.value);
    const bool by_default = is_known_unset(writer->algorithm) && fleet->algorithm == &ALGORITHMS[0];
    return edit_to(writer, pods,
                   is_known_unset(writer->divisor)
                       ? NULL
                       : arena_printf(writer->arena, "%d", divisor == NONE ? pods : divisor),
                   by_default ? NULL : fleet->algorithm->name);
}

static void write_commands(const Writer *writer, const char *prefix, bool undo)
{
    Arena *arena = writer->arena;
    const Fleet *fleet = writer->fleet;
    const WhatIf *change = &writer->simulation->change;
    if (!undo && writer->simulation->repinned)
        g_string_append(writer->out, "\n# The pins\n");
    EACH (const Move, move, writer->simulation->moves) {
        const int pin = undo ? move->cluster->input.pin : move->pin;
        if (move->repinned)
            add_line(writer, prefix,
                     plan_pin(arena, fleet->snapshot, move->cluster->secret,
                              pin == NONE ? NULL : arena_printf(arena, "%d", pin)));
    }
    const Edit edit = undo ? edit_back(writer) : edit_forward(writer);
    if (!undo && edit.commands->len)
        g_string_append(writer->out, "\n# Each setting where it comes from, and the pod count\n");
    EACH (const char, command, edit.commands)
        add_line(writer, prefix, command);
    if (!undo)
        g_string_append_printf(writer->out,
                               "\n# Every pod must restart: each reads its settings only at start%s\n",
                               edit.rolls ? ". The patch begins that" : "");
    if (fleet->workload && fleet->workload->restarts_by_hand) {
        for (int pod = 0; pod < (undo ? fleet_pod_count(fleet) : change->replicas); pod++)
            add_line(writer, prefix,
                     arena_printf(arena, "%s delete pod --ignore-not-found %s-%d",
                                  plan_kubectl(arena, fleet->snapshot),
                                  text_shell_word(arena, fleet->workload->record.name), pod));
        return;
    }
    if (!edit.rolls)
        add_line(writer, prefix, plan_restart(arena, fleet->snapshot, fleet->workload));
    add_line(writer, prefix,
             arena_printf(arena, "%s rollout status %s", plan_kubectl(arena, fleet->snapshot),
                          plan_workload(arena, fleet->workload)));
}

typedef struct {
    const char *what;
    GPtrArray *clusters;
    int apps;
} Risk;

static void expose(Risk *risk, const Cluster *cluster)
{
    g_ptr_array_add(risk->clusters, (char *)cluster->name);
    risk->apps += cluster->apps;
}

// A StatefulSet restarts from its highest pod down, so a cluster that moves up is taken before it is given
// up, and one that moves down is given up before it is taken. A Deployment has no order.
static void write_risks(const Writer *writer)
{
    enum { DOUBLED, DROPPED, PARKED, RISK_COUNT };
    const bool ordered = !writer->fleet->settings.dynamic;
    Risk risks[RISK_COUNT] = {
        [DOUBLED] = {.what = ordered ? "two controllers until the old pod restarts"
                                     : "two controllers or none until all pods restart",
                     .clusters = arena_list(writer->arena)},
        [DROPPED] = {.what = "no controller until the new pod restarts",
                     .clusters = arena_list(writer->arena)},
        [PARKED] = {.what = "on shard 0 meanwhile, as old pods do not know the pinned shard",
                    .clusters = arena_list(writer->arena)},
    };
    EACH (const Move, move, writer->simulation->moves) {
        // Running pods follow a new pin at once, and read one beyond their count as shard 0.
        const int from = !move->repinned ? move->from : move->pin < writer->fleet->replicas ? move->pin : 0;
        if (!move->cluster->apps || move->to == NONE || from == move->to)
            continue;
        expose(&risks[ordered && from > move->to ? DROPPED : DOUBLED], move->cluster);
        if (move->repinned)
            expose(&risks[PARKED], move->cluster);
    }
    g_string_append(writer->out,
                    "\n# While the pods roll\n#   each shard pauses while its own pod restarts\n");
    for (const Risk *risk = risks; risk < risks + RISK_COUNT; risk++)
        if (risk->apps)
            g_string_append_printf(writer->out, "#   %s: %s on %s\n", risk->what,
                                   text_count(writer->arena, risk->apps, "app"),
                                   text_join(writer->arena, risk->clusters, NAMES_SHOWN));
}

// The chart's values reach the pods by a literal variable and by one key of argocd-cmd-params-cm.
static void write_other_origins(const Writer *writer)
{
    const Setting *algorithm = &writer->algorithm;
    const bool by_params = text_is(algorithm->from.object, "argocd-cmd-params-cm") &&
                           text_is(algorithm->from.key, ALGORITHM_PARAMETER);
    if (writer->new_algorithm && !by_params)
        g_string_append_printf(
            writer->out, "# Here the algorithm is set %s: change that at its source too.\n",
            algorithm->word != NONE ? "by the flag " ALGORITHM_FLAG " (controller.extraArgs)"
                                    : "apart from that parameter (controller.env or envFrom)");
    if (writer->new_divisor && writer->divisor.from.origin != FROM_SPEC)
        g_string_append(writer->out,
                        "# Here " REPLICAS_VARIABLE " is no literal: change it at its source too.\n");
}

static void write_helm_values(const Writer *writer)
{
    const Workload *workload = writer->fleet->workload;
    const WhatIf *change = &writer->simulation->change;
    if (workload && workload->operator_instance)
        g_string_append_printf(
            writer->out,
            "\n# The Operator will undo the patch: set spec.controller.sharding in ArgoCD %s instead.\n",
            workload->operator_instance);
    g_string_append_printf(writer->out,
                           "\n# The same as Helm values, so that the next upgrade keeps it\n"
                           "#   controller:\n#     replicas: %d\n%s"
                           "#   configs:\n#     params:\n#       " ALGORITHM_PARAMETER ": %s\n",
                           change->replicas,
                           writer->fleet->settings.dynamic ? "#     dynamicClusterDistribution: true\n" : "",
                           change->algorithm->name);
    if (writer->simulation->repinned)
        g_string_append(writer->out, "#     clusterCredentials:  # for clusters that the chart defines\n");
    EACH (const Move, move, writer->simulation->moves) {
        g_autoptr(cJSON) name = move->repinned ? cJSON_CreateString(move->cluster->name) : NULL;
        // In quotes, or the chart takes shard 0 for none.
        if (name)
            g_string_append_printf(writer->out, "#       %s: {shard: \"%d\"}\n",
                                   json_print(writer->arena, name), move->pin);
    }
}

static bool needs_restart(const Simulation *simulation)
{
    const WhatIf *change = &simulation->change;
    return simulation->moved.clusters ||
           fleet_dissenter(simulation->fleet, change->replicas, change->algorithm);
}

const char *plan_text(Arena *arena, const Simulation *simulation)
{
    const Fleet *fleet = simulation->fleet;
    const WhatIf *change = &simulation->change;
    const Lookup lookup = plan_lookup(arena, fleet);
    const ControllerSettings next = controller_settings(&lookup);
    const Writer writer = {
        .arena = arena,
        .simulation = simulation,
        .fleet = fleet,
        .out = arena_string(arena),
        .divisor = setting_find(&lookup, NULL, REPLICAS_VARIABLE),
        .algorithm = setting_find(&lookup, ALGORITHM_FLAG, ALGORITHM_VARIABLE),
        .new_pods = change->replicas != fleet_pod_count(fleet),
        .new_divisor = !next.dynamic && (change->replicas != MAX(1, next.replicas) || next.replicas_hidden),
        .new_algorithm =
            change->algorithm != (isinf(next.algorithm_edited_at) ? fleet->algorithm : next.algorithm),
    };

    g_string_append_printf(writer.out,
                           "#!/bin/sh\n# Resharding plan for context %s, namespace %s\n# %s with %d -> %s "
                           "with %d; %s and %s move\n",
                           text_keep(arena, fleet->snapshot->context), fleet->snapshot->namespace,
                           fleet->algorithm->name, fleet->replicas, change->algorithm->name, change->replicas,
                           text_count(arena, simulation->moved.clusters, "cluster"),
                           text_count(arena, simulation->moved.apps, "app"));
    if (change->removed || change->added_apps != NONE)
        g_string_append(writer.out, "# Add or remove the cluster yourself, before you run this.\n");
    if (!writer.new_pods && !writer.new_divisor && !writer.new_algorithm && !simulation->repinned &&
        !needs_restart(simulation))
        return g_string_append(writer.out, "# There is nothing to change.\n")->str;
    g_string_append(writer.out, "set -e\n{ # A copy that is cut short runs nothing\n");
    write_risks(&writer);
    write_commands(&writer, "", false);
    g_string_append(writer.out, "}\n");
    write_helm_values(&writer);
    write_other_origins(&writer);
    g_string_append(writer.out, "\n# The way back\n");
    write_commands(&writer, "#   ", true);
    return writer.out->str;
}
