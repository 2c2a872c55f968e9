// The table of the demo's contexts.
#include "backend/demo/contexts.h"

#include "util/text.h"

static const DemoContext CONTEXTS[] = {
    {.name = "demo", .server = "https://demo.k8s.example.com"},
    {.name = "demo-us",
     .server = "https://demo-us.k8s.example.com",
     .version = "v3.3.6",
     .scenario = "{title: A second installation, fleet: {apps: 420, clusters: 14, replicas: 2}}"},
    {.name = "demo-staging",
     .server = "https://demo-staging.k8s.example.com",
     .version = "v3.2.5",
     .scenario =
         "{title: An installation in trouble, fleet: {apps: 160, clusters: 8, replicas: 2, broken-app: true},"
         " steps: [{caption: A controller has crashed here., fail: controller, hold: 0s}]}"},
    {.name = "demo-edge",
     .server = "https://demo-edge.k8s.example.com",
     .version = "v3.4.3",
     .scenario = "{title: An installation that is down, fleet: {apps: 1, clusters: 2, replicas: 1}}",
     .refuses = true},
};

const char *const *contexts_names(Arena *arena)
{
    const char **names = ARENA_NEW(arena, const char *, G_N_ELEMENTS(CONTEXTS) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(CONTEXTS); i++)
        names[i] = CONTEXTS[i].name;
    return names;
}

const DemoContext *contexts_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CONTEXTS); i++)
        if (!name || text_is(CONTEXTS[i].name, name))
            return &CONTEXTS[i];
    g_autoptr(Arena) scratch = arena_new(0);
    g_autofree char *names = g_strjoinv(", ", (char **)contexts_names(scratch));
    fail(error, "the demo has no context \"%s\", only %s", text_keep(scratch, name), names);
    return NULL;
}

Scenario *contexts_scenario(Arena *arena, const DemoContext *context, DemoOptions *options, GError **error)
{
    if (!context->scenario)
        return scenario_load(arena, text_or(options->scenario, "healthy"), error);
    Scenario *scenario = scenario_parse(arena, context->name, context->scenario, error);
    if (!scenario)
        return NULL;
    scenario->fleet.version = context->version;
    options->seed += (uint32_t)(context - CONTEXTS);
    options->steps = (int)scenario->steps->len;
    if (context->refuses)
        options->apps = 0;
    return scenario;
}
