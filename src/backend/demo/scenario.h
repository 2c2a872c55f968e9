// A scenario file: a fleet, and the steps that happen to it. docs/demo.md describes the format.
#pragma once

#include "analysis/sharding/sharding.h"
#include "backend/backend.h"

constexpr int DEMO_MOST_APPS = 200'000;

typedef enum { ROLE_CONTROLLER, ROLE_REPO_SERVER, ROLE_REDIS, ROLE_SERVER, ROLE_SHOP, ROLE_NOBODY } SimRole;

// What is wrong with a commit.
typedef enum { FLAW_NONE, FLAW_RENDERING, FLAW_HOOK, FLAW_CRASH } SimFlaw;

typedef struct {
    int apps, clusters, replicas;
    const Algorithm *algorithm;
    const char *version; // of Argo CD
    bool dynamic;
    bool broken_app;
    bool release; // it has the apps of the release story
} FleetPlan;

typedef struct {
    const char *caption;
    const char *pane;   // or NULL
    const char *group;  // what the Apps pane groups by, or NULL
    double skip;        // seconds that pass at once
    double hold;        // then seconds until the next step
    StageChange change; // its replicas are NONE to keep the count
    bool restart;
    SimRole fail, mend;
    const char *storm;                        // a glob of clusters
    const char *commit, *refresh, *terminate; // globs of apps
    SimFlaw flaw;                             // of that commit
    const char *crashes, *rejects, *prunes;   // globs of the apps for which that commit is different
    const char *pause, *roll_back, *approve;  // globs of apps
    double load;                              // or NAN
} ScenarioStep;

typedef struct {
    const char *title;
    FleetPlan fleet;
    GPtrArray *steps;
} Scenario;

// `name` is a built-in scenario or a path. It lives in the arena.
Scenario *scenario_load(Arena *arena, const char *name, GError **error);
// The same for a text.
Scenario *scenario_parse(Arena *arena, const char *name, const char *text, GError **error);
