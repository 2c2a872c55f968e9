// Reads and checks a scenario's YAML.
#include "backend/demo/scenario.h"

#include "backend/demo/names.h"
#include "util/embedded.h"
#include "util/text.h"
#include "util/units.h"
#include "util/yaml_read.h"

#define FOLDER "data/scenarios"

constexpr int FORMAT_VERSION = 1;
constexpr int MOST_CLUSTERS = 1000;
constexpr int MOST_PODS = 50;
constexpr int MOST_STEPS = 100;
constexpr int MOST_ADDED_APPS = 2000;
constexpr int MOST_LOAD = 20;
constexpr int LONGEST_TEXT = 160;
constexpr int USUAL_HOLD = 30;

typedef struct {
    Arena *arena;
    GError **error;
    GHashTable *clusters; // those that exist at the step being read
    int clusters_made;
} ScenarioReader;

// Each reader leaves `*value` alone when `node` is NULL, and returns false when it has set the error.

static bool expected(const ScenarioReader *reader, const cJSON *node, const char *what)
{
    const char *text = text_keep(reader->arena, yaml_text(node));
    return yaml_fail(reader->error, node, "%s must be %s%s", text_keep(reader->arena, node->string), what,
                     text ? arena_printf(reader->arena, ", not \"%s\"", text) : "");
}

static bool read_count(const ScenarioReader *reader, const cJSON *node, int least, int most, int *value)
{
    if (!node)
        return true;
    *value = text_to_int(yaml_text(node));
    return (*value >= least && *value <= most) ||
           expected(reader, node, arena_printf(reader->arena, "a whole number from %d to %d", least, most));
}

static bool read_flag(const ScenarioReader *reader, const cJSON *node, bool *value)
{
    if (node)
        *value = cJSON_IsTrue(node);
    return !node || cJSON_IsBool(node) || expected(reader, node, "true or false");
}

static bool read_text(const ScenarioReader *reader, const cJSON *node, const char **value)
{
    if (!node)
        return true;
    char *text = arena_strdup(reader->arena, text_or(yaml_text(node), ""));
    *value = text_keep(reader->arena, g_strstrip(text));
    if (!**value)
        return yaml_fail(reader->error, node, "%s must be text", node->string);
    return text_width(*value) <= LONGEST_TEXT ||
           yaml_fail(reader->error, node, "%s is longer than %d columns", node->string, LONGEST_TEXT);
}

static bool read_seconds(const ScenarioReader *reader, const cJSON *node, double *value)
{
    if (!node)
        return true;
    *value = parse_duration(yaml_text(node));
    return *value <= HOUR || expected(reader, node, "a duration such as 20s or 5m, of at most 1h");
}

static bool read_load(const ScenarioReader *reader, const cJSON *node, double *value)
{
    if (!node)
        return true;
    char *end;
    *value = g_ascii_strtod(text_or(yaml_text(node), ""), &end);
    return (!*end && *value > 0 && *value <= MOST_LOAD) ||
           expected(reader, node, arena_printf(reader->arena, "a number above 0 and up to %d", MOST_LOAD));
}

static bool read_algorithm(const ScenarioReader *reader, const cJSON *node, const char **value)
{
    if (node)
        *value = yaml_text(node);
    return !node || algorithm_named(*value) ||
           expected(reader, node, "legacy, round-robin or consistent-hashing");
}

static bool read_role(const ScenarioReader *reader, const cJSON *node, SimRole *value)
{
    static const char *const NAMES[] = {
        [ROLE_CONTROLLER] = "controller", [ROLE_REPO_SERVER] = "repo-server", [ROLE_REDIS] = "redis"};
    for (SimRole role = 0; role < G_N_ELEMENTS(NAMES); role++)
        if (node && text_is(yaml_text(node), NAMES[role]))
            *value = role;
    return !node || *value != ROLE_NOBODY || expected(reader, node, "controller, repo-server or redis");
}

static bool read_pane(const ScenarioReader *reader, const cJSON *node, const char **value)
{
    static const char *const NAMES[] = {"overview", "shards", "queues", "apps",     "cache",
                                        "scalers",  "doctor", "costs",  "timeline", NULL};
    if (node)
        *value = yaml_text(node);
    return !node || g_strv_contains(NAMES, text_or(*value, "")) ||
           expected(reader, node,
                    "overview, shards, queues, apps, cache, scalers, doctor, costs or timeline");
}

static bool read_flaw(const ScenarioReader *reader, const cJSON *node, ScenarioStep *step)
{
    static const char *const NAMES[] = {
        [FLAW_RENDERING] = "rendering", [FLAW_HOOK] = "hook", [FLAW_CRASH] = "crash"};
    for (SimFlaw flaw = FLAW_RENDERING; node && flaw < G_N_ELEMENTS(NAMES); flaw++)
        if (text_is(yaml_text(node), NAMES[flaw]))
            step->flaw = flaw;
    if (node && !step->commit)
        return yaml_fail(reader->error, node, "a flaw needs a commit in the same step");
    return !node || step->flaw || expected(reader, node, "rendering, hook or crash");
}

static bool read_victims(const ScenarioReader *reader, const cJSON *node, const ScenarioStep *step,
                         const char **value)
{
    if (node && !step->commit)
        return yaml_fail(reader->error, node, "%s needs a commit in the same step", node->string);
    return read_text(reader, node, value);
}

static bool find_server(const ScenarioReader *reader, const cJSON *node, const char *name,
                        const char **server)
{
    if (!g_hash_table_contains(reader->clusters, name))
        return yaml_fail(reader->error, node, "there is no cluster \"%s\" at this step",
                         text_keep(reader->arena, name));
    *server = names_server(reader->arena, name);
    return true;
}

static void add_cluster(ScenarioReader *reader)
{
    g_hash_table_add(reader->clusters, (char *)names_cluster(reader->arena, reader->clusters_made++));
}

static bool read_removal(const ScenarioReader *reader, const cJSON *node, StageChange *change)
{
    const char *name = NULL;
    return !node ||
           (read_text(reader, node, &name) && find_server(reader, node, name, &change->remove_server) &&
            g_hash_table_remove(reader->clusters, name));
}

static bool read_pins(const ScenarioReader *reader, const cJSON *node, StageChange *change)
{
    if (node && !cJSON_IsObject(node))
        return expected(reader, node, "\"CLUSTER: SHARD\" lines");
    StagePin *pins = ARENA_NEW(reader->arena, StagePin, json_count(node, ""));
    change->pins = pins;
    JSON_EACH (entry, node, "") {
        StagePin *pin = &pins[change->pin_count++];
        pin->shard = NONE;
        if (!find_server(reader, entry, entry->string, &pin->server) ||
            !read_count(reader, text_is(yaml_text(entry), "none") ? NULL : entry, -1, MOST_PODS, &pin->shard))
            return false;
    }
    return true;
}

static bool read_change(ScenarioReader *reader, const cJSON *node, StageChange *change)
{
    const cJSON *scale = json_member(node, "scale"), *added = json_member(node, "add-cluster");
    *change = (StageChange){.replicas = NONE, .scale_only = scale, .add_cluster = added};
    static const char *const NOT_BARE[] = {"replicas", "algorithm", "add-cluster", "remove-cluster", "pin"};
    for (size_t i = 0; scale && i < G_N_ELEMENTS(NOT_BARE); i++)
        if (json_member(node, NOT_BARE[i]))
            return yaml_fail(reader->error, scale, "scale changes nothing else; give %s a step of its own",
                             NOT_BARE[i]);
    if (added)
        add_cluster(reader);
    return read_count(reader, scale, 0, MOST_PODS, &change->replicas) &&
           read_count(reader, json_member(node, "replicas"), 1, MOST_PODS, &change->replicas) &&
           read_algorithm(reader, json_member(node, "algorithm"), &change->algorithm) &&
           read_count(reader, added, 0, MOST_ADDED_APPS, &change->added_apps) &&
           read_removal(reader, json_member(node, "remove-cluster"), change) &&
           read_pins(reader, json_member(node, "pin"), change);
}

static bool read_storm(const ScenarioReader *reader, const cJSON *node, const char **value)
{
    if (!read_text(reader, node, value))
        return false;
    bool matches = !node || text_is(*value, "none");
    for (int i = 0; !matches && i < reader->clusters_made; i++)
        matches = text_glob(*value, names_cluster(reader->arena, i));
    return matches || expected(reader, node, "none, or a glob that matches a cluster");
}

static bool read_step(ScenarioReader *reader, const cJSON *node, ScenarioStep *step)
{
    static const char *const KEYS[] = {
        "caption",     "hold",           "skip",  "replicas",  "algorithm", "scale", "restart",
        "add-cluster", "remove-cluster", "pin",   "fail",      "mend",      "storm", "commit",
        "refresh",     "load",           "flaw",  "terminate", "pane",      "group", "crashes",
        "rejects",     "prunes",         "pause", "roll-back", "approve",   NULL};
    *step = (ScenarioStep){.hold = USUAL_HOLD, .fail = ROLE_NOBODY, .mend = ROLE_NOBODY, .load = NAN};
    return yaml_check_keys(node, KEYS, reader->error) &&
           read_text(reader, json_member(node, "caption"), &step->caption) &&
           (step->caption || yaml_fail(reader->error, node, "this step has no caption")) &&
           read_pane(reader, json_member(node, "pane"), &step->pane) &&
           read_seconds(reader, json_member(node, "hold"), &step->hold) &&
           read_seconds(reader, json_member(node, "skip"), &step->skip) &&
           read_change(reader, node, &step->change) &&
           read_flag(reader, json_member(node, "restart"), &step->restart) &&
           read_role(reader, json_member(node, "fail"), &step->fail) &&
           read_role(reader, json_member(node, "mend"), &step->mend) &&
           read_storm(reader, json_member(node, "storm"), &step->storm) &&
           read_text(reader, json_member(node, "commit"), &step->commit) &&
           read_flaw(reader, json_member(node, "flaw"), step) &&
           read_victims(reader, json_member(node, "crashes"), step, &step->crashes) &&
           read_victims(reader, json_member(node, "rejects"), step, &step->rejects) &&
           read_victims(reader, json_member(node, "prunes"), step, &step->prunes) &&
           read_text(reader, json_member(node, "pause"), &step->pause) &&
           read_text(reader, json_member(node, "roll-back"), &step->roll_back) &&
           read_text(reader, json_member(node, "approve"), &step->approve) &&
           read_text(reader, json_member(node, "group"), &step->group) &&
           read_text(reader, json_member(node, "terminate"), &step->terminate) &&
           read_text(reader, json_member(node, "refresh"), &step->refresh) &&
           read_load(reader, json_member(node, "load"), &step->load);
}

static bool read_steps(ScenarioReader *reader, const cJSON *node, GPtrArray *steps)
{
    if (node && !cJSON_IsArray(node) && !cJSON_IsNull(node))
        return expected(reader, node, "a list, each step starting with \"- \"");
    JSON_EACH (entry, node, "") {
        if (steps->len == MOST_STEPS)
            return yaml_fail(reader->error, entry, "a scenario has at most %d steps", MOST_STEPS);
        ScenarioStep *step = ARENA_NEW(reader->arena, ScenarioStep, 1);
        if (!read_step(reader, entry, step))
            return false;
        g_ptr_array_add(steps, step);
    }
    return true;
}

static bool read_fleet(ScenarioReader *reader, const cJSON *node, FleetPlan *fleet)
{
    static const char *const KEYS[] = {"apps",    "clusters",   "replicas", "algorithm",
                                       "dynamic", "broken-app", "release",  NULL};
    const char *algorithm = ALGORITHMS[0].name;
    *fleet = (FleetPlan){.apps = 1000, .clusters = 36, .replicas = 3, .version = "v3.4.3"};
    if (!yaml_check_keys(node, KEYS, reader->error) ||
        !read_count(reader, json_member(node, "apps"), 1, DEMO_MOST_APPS, &fleet->apps) ||
        !read_count(reader, json_member(node, "clusters"), 2, MOST_CLUSTERS, &fleet->clusters) ||
        !read_count(reader, json_member(node, "replicas"), 1, MOST_PODS, &fleet->replicas) ||
        !read_algorithm(reader, json_member(node, "algorithm"), &algorithm) ||
        !read_flag(reader, json_member(node, "dynamic"), &fleet->dynamic) ||
        !read_flag(reader, json_member(node, "broken-app"), &fleet->broken_app) ||
        !read_flag(reader, json_member(node, "release"), &fleet->release))
        return false;
    fleet->algorithm = algorithm_named(algorithm);
    while (reader->clusters_made < fleet->clusters)
        add_cluster(reader);
    return true;
}

static bool read_scenario(ScenarioReader *reader, const cJSON *root, Scenario *scenario)
{
    static const char *const KEYS[] = {"version", "title", "fleet", "steps", NULL};
    const cJSON *version = json_member(root, "version");
    if (cJSON_IsNull(root))
        return fail(reader->error, "the file is empty");
    if (version && text_to_int(yaml_text(version)) != FORMAT_VERSION)
        return expected(reader, version, "1 for this argotop");
    return yaml_check_keys(root, KEYS, reader->error) &&
           read_text(reader, json_member(root, "title"), &scenario->title) &&
           read_fleet(reader, json_member(root, "fleet"), &scenario->fleet) &&
           read_steps(reader, json_member(root, "steps"), scenario->steps);
}

static const cJSON *find_document(Arena *arena, const char *name, GError **error)
{
    const char *text = embedded_text(FOLDER, name);
    if (text)
        return yaml_parse(arena, text, strlen(text), error);
    if (strpbrk(name, "/.") || g_file_test(name, G_FILE_TEST_EXISTS))
        return yaml_load(arena, name, error);
    g_autofree char *names = embedded_names(FOLDER);
    fail(error, "there is no scenario \"%s\"; give the path of a file, or one of %s", text_keep(arena, name),
         names);
    return NULL;
}

static Scenario *read_document(Arena *arena, const char *name, const cJSON *root, GError **error)
{
    if (!root)
        return NULL;
    Scenario *scenario = ARENA_NEW(arena, Scenario, 1);
    g_autofree char *file_name = g_path_get_basename(name);
    *scenario = (Scenario){.title = text_keep(arena, file_name), .steps = arena_list(arena)};
    if (read_scenario(&(ScenarioReader){.arena = arena, .error = error, .clusters = arena_map(arena)}, root,
                      scenario))
        return scenario;
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

Scenario *scenario_load(Arena *arena, const char *name, GError **error)
{
    return read_document(arena, name, find_document(arena, name, error), error);
}

Scenario *scenario_parse(Arena *arena, const char *name, const char *text, GError **error)
{
    return read_document(arena, name, yaml_parse(arena, text, strlen(text), error), error);
}
