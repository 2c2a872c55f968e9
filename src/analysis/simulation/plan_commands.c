// The commands of a plan and of the doctor's fixes.
#include "analysis/simulation/plan_commands.h"

#include "util/json.h"
#include "util/text.h"

const char *plan_kubectl(Arena *arena, const Snapshot *snapshot)
{
    return arena_printf(arena, "kubectl%s -n %s", snapshot->context_options,
                        text_shell_word(arena, text_or(snapshot->namespace, "argocd")));
}

const char *plan_workload(Arena *arena, const Workload *workload)
{
    if (!workload)
        return "statefulset/argocd-application-controller";
    g_autofree char *kind = g_ascii_strdown(workload->kind, -1);
    return text_shell_word(arena, arena_printf(arena, "%s/%s", kind, workload->record.name));
}

const char *plan_restart(Arena *arena, const Snapshot *snapshot, const Workload *workload)
{
    return arena_printf(arena, "%s rollout restart %s", plan_kubectl(arena, snapshot),
                        plan_workload(arena, workload));
}

// NULL removes the key.
static const char *set_key(Arena *arena, const Snapshot *snapshot, Reference where, const char *value)
{
    const bool secret = where.origin == FROM_SECRET;
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    cJSON_AddItemToObject(json_ensure(patch, secret && value ? "stringData" : "data"), text_or(where.key, ""),
                          value ? cJSON_CreateString(value) : cJSON_CreateNull());
    return arena_printf(arena, "%s patch %s %s --type merge -p %s", plan_kubectl(arena, snapshot),
                        secret ? "secret" : "configmap", text_shell_word(arena, text_or(where.object, "")),
                        text_shell_word(arena, json_print(arena, patch)));
}

const char *plan_pin(Arena *arena, const Snapshot *snapshot, const ClusterSecret *secret, const char *pin)
{
    return set_key(arena, snapshot,
                   (Reference){.origin = FROM_SECRET, .object = secret->record.name, .key = "shard"}, pin);
}

Lookup plan_lookup(Arena *arena, const Fleet *fleet)
{
    return (Lookup){.arena = arena,
                    .snapshot = fleet->snapshot,
                    .container = fleet->workload ? &fleet->workload->container
                                                 : find_controller_spec(fleet->snapshot)};
}

typedef struct {
    Arena *arena;
    const Fleet *fleet;
    const Container *spec;
    cJSON *patch; // the workload's, as a strategic merge
    Edit edit;
} Editor;

static void add_command(const Editor *editor, const char *command)
{
    g_ptr_array_add(editor->edit.commands, (char *)command);
}

static void patch_workload(const Editor *editor, const char *options, const cJSON *patch)
{
    Arena *arena = editor->arena;
    add_command(editor, arena_printf(arena, "%s patch %s %s %s", plan_kubectl(arena, editor->fleet->snapshot),
                                     plan_workload(arena, editor->fleet->workload), options,
                                     text_shell_word(arena, json_print(arena, patch))));
}

static void assign_in_object(const Editor *editor, Reference where, const char *value)
{
    Arena *arena = editor->arena;
    const Snapshot *snapshot = editor->fleet->snapshot;
    const bool secret = where.origin == FROM_SECRET;
    const KeyValues *values =
        snapshot_get_named(snapshot, secret ? KIND_SECRET : KIND_CONFIGMAP, where.object);
    // An optional reference may name an object that nobody has made.
    if (value && where.optional && (!values || isnan(values->edited_at))) {
        const char *kubectl = plan_kubectl(arena, snapshot),
                   *name = text_shell_word(arena, text_or(where.object, ""));
        add_command(editor, arena_printf(arena, "%s get %s %s >/dev/null 2>&1 || %s create %s %s", kubectl,
                                         secret ? "secret" : "configmap", name, kubectl,
                                         secret ? "secret generic" : "configmap", name));
    }
    add_command(editor, set_key(arena, snapshot, where, value));
}

// A merge patch can change neither one word of a list, nor one of two variables of the same name.
static void replace_in_container(const Editor *editor, const char *path, const char *value)
{
    g_autoptr(cJSON) patch = cJSON_CreateArray();
    cJSON *operation = cJSON_CreateObject();
    cJSON_AddItemToArray(patch, operation);
    cJSON_AddStringToObject(operation, "op", "replace");
    cJSON_AddStringToObject(
        operation, "path",
        arena_printf(editor->arena, "/spec/template/spec/containers/%d/%s", editor->spec->index, path));
    cJSON_AddStringToObject(operation, "value", value);
    patch_workload(editor, "--type json -p", patch);
}

static void assign_in_word(const Editor *editor, guint word, const char *value)
{
    const Container *spec = editor->spec;
    const char *text = spec->words->pdata[word];
    const int flag_size = g_str_has_prefix(text, "--") ? (int)strcspn(text, "=") : 0;
    replace_in_container(
        editor,
        word < spec->command_size ? arena_printf(editor->arena, "command/%u", word)
                                  : arena_printf(editor->arena, "args/%u", word - spec->command_size),
        arena_printf(editor->arena, "%.*s%s%s", flag_size, text, flag_size ? "=" : "", text_or(value, "")));
}

static cJSON *env_of_patch(const Editor *editor)
{
    cJSON *spec = json_ensure(editor->patch, "spec.template.spec");
    if (!json_has(spec, "containers")) {
        cJSON *container = cJSON_CreateObject();
        cJSON_AddItemToArray(cJSON_AddArrayToObject(spec, "containers"), container);
        cJSON_AddStringToObject(container, "name", editor->spec->name);
        cJSON_AddArrayToObject(container, "env");
    }
    return json_at(json_first(spec, "containers"), "env");
}

static void assign_in_env(const Editor *editor, const char *name, const char *value)
{
    guint entries = 0, last = 0;
    for (guint i = 0; i < editor->spec->env->len; i++) {
        if (text_is(((const Variable *)editor->spec->env->pdata[i])->name, name)) {
            entries++;
            last = i;
        }
    }
    if (entries > 1) {
        replace_in_container(editor, arena_printf(editor->arena, "env/%u/value", last), text_or(value, ""));
        return;
    }
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(env_of_patch(editor), entry);
    cJSON_AddStringToObject(entry, "name", name);
    if (value || entries)
        cJSON_AddStringToObject(entry, "value", text_or(value, ""));
    else
        cJSON_AddStringToObject(entry, "$patch", "delete");
}

static void assign(Editor *editor, const Setting *setting, const char *value)
{
    const Reference from = setting->from;
    if (from.origin == FROM_CONFIGMAP || from.origin == FROM_SECRET) {
        assign_in_object(editor, from, value);
        return;
    }
    editor->edit.rolls = true;
    if (from.origin == FROM_METADATA)
        cJSON_AddItemToObject(json_ensure(json_ensure(editor->patch, "spec.template.metadata"), from.object),
                              from.key, value ? cJSON_CreateString(value) : cJSON_CreateNull());
    else if (setting->word != NONE)
        assign_in_word(editor, (guint)setting->word, value);
    else
        assign_in_env(editor, setting->variable, value);
}

Edit plan_edit(Arena *arena, const Fleet *fleet, int pods, const Assignment *assignments, size_t count)
{
    g_autoptr(cJSON) patch = cJSON_CreateObject();
    Editor editor = {.arena = arena,
                     .fleet = fleet,
                     .spec = plan_lookup(arena, fleet).container,
                     .patch = patch,
                     .edit.commands = arena_list(arena)};
    if (pods != NONE)
        cJSON_AddNumberToObject(json_ensure(patch, "spec"), "replicas", pods);
    for (size_t i = 0; i < count; i++)
        assign(&editor, &assignments[i].setting, assignments[i].value);
    if (patch->child)
        patch_workload(&editor, "-p", patch);
    return editor.edit;
}

const char *plan_resize(Arena *arena, const Fleet *fleet, int replicas)
{
    const Lookup lookup = plan_lookup(arena, fleet);
    const Assignment divisor = {.setting = setting_find(&lookup, NULL, REPLICAS_VARIABLE),
                                .value = arena_printf(arena, "%d", replicas)};
    const Edit edit = plan_edit(arena, fleet, replicas, &divisor, 1);
    GString *line = arena_string(arena);
    EACH (const char, command, edit.commands)
        g_string_append_printf(line, "%s%s", line->len ? " && " : "", command);
    if (!edit.rolls)
        g_string_append_printf(line, " && %s", plan_restart(arena, fleet->snapshot, fleet->workload));
    return line->str;
}
