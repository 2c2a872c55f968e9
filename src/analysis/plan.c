#include "analysis/plan.h"

#include "util/json.h"
#include "util/text.h"

enum { NAMES_SHOWN = 6 };

const char *plan_kubectl(Arena *arena, const Model *model)
{
    return arena_printf(arena, "kubectl%s -n %s", model->context_options,
                        text_shell_word(arena, text_or(model->namespace, "argocd")));
}

const char *plan_workload(Arena *arena, const Workload *workload)
{
    if (!workload)
        return "statefulset/argocd-application-controller";
    g_autofree char *kind = g_ascii_strdown(workload->kind, -1);
    return text_shell_word(arena, arena_printf(arena, "%s/%s", kind, workload->record.name));
}

const char *plan_restart(Arena *arena, const Model *model, const Workload *workload)
{
    return arena_printf(arena, "%s rollout restart %s", plan_kubectl(arena, model),
                        plan_workload(arena, workload));
}

const char *plan_pin(Arena *arena, const Model *model, const ClusterSecret *secret, const char *pin)
{
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    cJSON_AddItemToObject(json_ensure(patch, pin ? "stringData" : "data"), "shard",
                          pin ? cJSON_CreateString(pin) : cJSON_CreateNull());
    return arena_printf(arena, "%s patch secret %s --type merge -p %s", plan_kubectl(arena, model),
                        text_shell_word(arena, secret->record.name),
                        text_shell_word(arena, json_print(arena, patch)));
}

static const Container *controller_spec(const Fleet *fleet)
{
    return fleet->workload ? &fleet->workload->container : find_controller_spec(fleet->model);
}

static const Variable *find_variable(const Container *spec, const char *name)
{
    const Variable *found = NULL;
    EACH (const Variable, variable, spec->env)
        found = text_is(variable->name, name) ? variable : found;
    return found;
}

// With `value` NULL, the variable goes back to what the spec has now.
static void add_variable(cJSON *env, const Container *spec, const char *name, const char *value)
{
    const Variable *present = find_variable(spec, name);
    const bool referenced = present && present->origin != FROM_SPEC;
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(env, entry);
    cJSON_AddStringToObject(entry, "name", name);
    if (!value && !present) {
        cJSON_AddStringToObject(entry, "$patch", "delete");
    } else if (!value && referenced) {
        cJSON_AddNullToObject(entry, "value");
        cJSON *reference = json_ensure(entry, present->origin == FROM_SECRET ? "valueFrom.secretKeyRef"
                                                                             : "valueFrom.configMapKeyRef");
        cJSON_AddStringToObject(reference, "name", present->object);
        cJSON_AddStringToObject(reference, "key", present->key);
        cJSON_AddTrueToObject(reference, "optional");
    } else {
        cJSON_AddStringToObject(entry, "value", value ? value : text_or(present->value, ""));
        if (referenced)
            cJSON_AddNullToObject(entry, "valueFrom");
    }
}

// A flag would beat the variable, and a merge patch cannot change one word of a list.
static const char *patch_flag(Arena *arena, const Fleet *fleet, const Algorithm *algorithm)
{
    const Container *spec = controller_spec(fleet);
    const int word = setting_find(&(Lookup){arena, fleet->model, spec}, ALGORITHM_FLAG, NULL).word;
    if (word == NONE)
        return "";
    const bool in_command = (guint)word < spec->command_size;
    const bool joined = g_str_has_prefix(spec->words->pdata[word], ALGORITHM_FLAG);
    return arena_printf(
        arena,
        "%s patch %s --type json -p "
        "'[{\"op\":\"replace\",\"path\":\"/spec/template/spec/containers/%d/%s/%u\",\"value\":\"%s%s\"}]'\n",
        plan_kubectl(arena, fleet->model), plan_workload(arena, fleet->workload), spec->index,
        in_command ? "command" : "args", (guint)word - (in_command ? 0 : spec->command_size),
        joined ? ALGORITHM_FLAG "=" : "", algorithm->name);
}

static const char *patch_command(Arena *arena, const Fleet *fleet, int replicas, const Algorithm *algorithm,
                                 bool undo)
{
    const Container *spec = controller_spec(fleet);
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    cJSON_AddNumberToObject(json_ensure(patch, "spec"), "replicas", replicas);
    if (algorithm || !fleet->settings.dynamic) {
        cJSON *container = cJSON_CreateObject();
        cJSON_AddItemToArray(cJSON_AddArrayToObject(json_ensure(patch, "spec.template.spec"), "containers"),
                             container);
        cJSON_AddStringToObject(container, "name", spec->name);
        cJSON *env = cJSON_AddArrayToObject(container, "env");
        if (!fleet->settings.dynamic)
            add_variable(env, spec, REPLICAS_VARIABLE, undo ? NULL : arena_printf(arena, "%d", replicas));
        if (algorithm)
            add_variable(env, spec, ALGORITHM_VARIABLE, undo ? NULL : algorithm->name);
    }
    return arena_printf(arena, "%s%s patch %s -p %s", algorithm ? patch_flag(arena, fleet, algorithm) : "",
                        plan_kubectl(arena, fleet->model), plan_workload(arena, fleet->workload),
                        text_shell_word(arena, json_print(arena, patch)));
}

const char *plan_patch(Arena *arena, const Fleet *fleet, int replicas, const Algorithm *algorithm)
{
    return patch_command(arena, fleet, replicas, algorithm, false);
}

typedef struct {
    Arena *arena;
    const Simulation *simulation;
    const Fleet *fleet;
    GString *out;
    bool new_count, new_algorithm;
    bool new_template; // the patch then restarts the pods by itself
} Writer;

static void add_lines(const Writer *writer, const char *prefix, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(writer->out, "%s%s\n", prefix, *line);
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
            add_lines(writer, prefix,
                      plan_pin(arena, fleet->model, move->cluster->secret,
                               pin == NONE ? NULL : arena_printf(arena, "%d", pin)));
    }
    if (writer->new_count || writer->new_algorithm) {
        const Algorithm *algorithm = undo ? fleet->algorithm : change->algorithm;
        g_string_append(writer->out, undo ? "" : "\n# Replicas and environment, in one patch\n");
        add_lines(writer, prefix,
                  patch_command(arena, fleet, undo ? fleet_pod_count(fleet) : change->replicas,
                                writer->new_algorithm ? algorithm : NULL, undo));
    }
    if (!undo)
        g_string_append_printf(writer->out,
                               "\n# Every pod must restart: each reads its settings only at start%s\n",
                               writer->new_template ? ". The patch begins that" : "");
    if (fleet->workload && fleet->workload->restarts_by_hand) {
        for (int pod = 0; pod < (undo ? fleet_pod_count(fleet) : change->replicas); pod++)
            add_lines(writer, prefix,
                      arena_printf(arena, "%s delete pod --ignore-not-found %s-%d",
                                   plan_kubectl(arena, fleet->model),
                                   text_shell_word(arena, fleet->workload->record.name), pod));
        return;
    }
    if (!writer->new_template)
        add_lines(writer, prefix, plan_restart(arena, fleet->model, fleet->workload));
    add_lines(writer, prefix,
              arena_printf(arena, "%s rollout status %s", plan_kubectl(arena, fleet->model),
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
        [DOUBLED] = {ordered ? "two controllers until the old pod restarts"
                             : "two controllers or none until all pods restart",
                     arena_list(writer->arena)},
        [DROPPED] = {"no controller until the new pod restarts", arena_list(writer->arena)},
        [PARKED] = {"on shard 0 meanwhile, as old pods do not know the pinned shard",
                    arena_list(writer->arena)},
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
                           "#   configs:\n#     params:\n#       controller.sharding.algorithm: %s\n",
                           change->replicas,
                           writer->fleet->settings.dynamic ? "#     dynamicClusterDistribution: true\n" : "",
                           change->algorithm->name);
    if (writer->simulation->repinned)
        g_string_append(writer->out, "#     clusterCredentials:  # for clusters that the chart defines\n");
    EACH (const Move, move, writer->simulation->moves) {
        g_autoptr(cJSON) name = move->repinned ? cJSON_CreateString(move->cluster->name) : NULL;
        if (name)
            g_string_append_printf(writer->out, "#       %s: {shard: %d}\n", json_print(writer->arena, name),
                                   move->pin);
    }
}

static bool needs_restart(const Simulation *simulation)
{
    bool disagree = false;
    EACH (const Controller, controller, simulation->fleet->controllers)
        disagree |= controller->replicas != simulation->change.replicas ||
                    controller->algorithm != simulation->change.algorithm;
    return disagree || simulation->moved.clusters;
}

const char *plan_text(Arena *arena, const Simulation *simulation)
{
    const Fleet *fleet = simulation->fleet;
    const WhatIf *change = &simulation->change;
    const ControllerSettings next =
        controller_settings(&(Lookup){arena, fleet->model, controller_spec(fleet)});
    Writer writer = {arena, simulation, fleet, arena_string(arena)};
    const bool new_variable = !next.dynamic && change->replicas != MAX(1, next.replicas);
    writer.new_count = new_variable || change->replicas != fleet_pod_count(fleet);
    writer.new_algorithm =
        change->algorithm != (isinf(next.algorithm_edited_at) ? fleet->algorithm : next.algorithm);
    writer.new_template = new_variable || writer.new_algorithm;

    g_string_append_printf(writer.out,
                           "#!/bin/sh\n# Resharding plan for context %s, namespace %s\n# %s with %d -> %s "
                           "with %d; %s and %s move\n",
                           text_keep(arena, fleet->model->context), fleet->model->namespace,
                           fleet->algorithm->name, fleet->replicas, change->algorithm->name, change->replicas,
                           text_count(arena, simulation->moved.clusters, "cluster"),
                           text_count(arena, simulation->moved.apps, "app"));
    if (change->removed || change->added_apps != NONE)
        g_string_append(writer.out, "# Add or remove the cluster yourself, before you run this.\n");
    if (!writer.new_count && !writer.new_algorithm && !simulation->repinned && !needs_restart(simulation))
        return g_string_append(writer.out, "# There is nothing to change.\n")->str;
    g_string_append(writer.out, "set -e\n");
    write_risks(&writer);
    write_commands(&writer, "", false);
    write_helm_values(&writer);
    g_string_append(writer.out, "\n# The way back\n");
    write_commands(&writer, "#   ", true);
    return writer.out->str;
}
