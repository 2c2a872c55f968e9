// Every page, and the tables that more than one of them shows.
#pragma once

#include "analysis/simulation/simulation.h"
#include "view/core/view.h"
#include "view/pages/pictures.h"

typedef enum {
    PANE_OVERVIEW,
    PANE_SHARDS,
    PANE_QUEUES,
    PANE_APPS,
    PANE_CACHE,
    PANE_SCALERS,
    PANE_DOCTOR,
    PANE_COSTS,
    PANE_TIMELINE,
} Pane;
constexpr int PANE_COUNT = PANE_TIMELINE + 1;

// What the user has chosen for a page, as its Place's `choices`.
typedef struct {
    WhatIf what_if;
    const char *written_plan; // it stays as it is while it is carried out, so that the way back does too
} SimulationChoices;

typedef struct {
    double load; // NAN shows no what-if
} HpaChoices;

typedef struct {
    bool show_secrets;
} ExportChoices;

// In the order of their number keys.
extern const Page *const PANES[PANE_COUNT];

extern const Page OVERVIEW_PAGE, SHARDS_PAGE, QUEUES_PAGE, APPS_PAGE, CACHE_PAGE, SCALERS_PAGE, DOCTOR_PAGE;
extern const Page SHARD_PAGE, CLUSTER_PAGE, SIMULATION_PAGE, PLAN_PAGE;
extern const Page APP_PAGE, DIFF_PAGE, TREE_PAGE, CHANGE_PAGE, ERRORS_PAGE, APPSETS_PAGE, APPSET_PAGE;
// Its `choices` are a list of the keys of its apps.
extern const Page AWAITED_PAGE;
extern const Page ENTRY_PAGE, COMPARE_PAGE, EXPORT_PAGE;
extern const Page HPA_PAGE, VPA_PAGE, MANAGED_SCALERS_PAGE, CLUSTER_CHOICE_PAGE;
extern const Page OBJECT_PAGE, EVENTS_PAGE;
extern const Page RULES_PAGE, REQUESTS_PAGE, SOURCES_PAGE;

extern const Table APP_SCALERS_TABLE, PODS_TABLE, APPS_TABLE, RESOURCES_TABLE, HISTORY_TABLE, FINDINGS_TABLE;
extern const Table SHARDS_TABLE, CLUSTERS_TABLE, QUEUES_TABLE, MAIN_QUEUES_TABLE, ATTENTION_TABLE;
extern const Table FAMILIES_TABLE, HPAS_TABLE, NODE_GROUPS_TABLE, VPAS_TABLE, SCALER_SUMMARY_TABLE,
    SOURCES_TABLE;

// A table of apps needs only a title and its rows beside these.
extern const Column APP_COLUMNS[];
const char *app_id(const View *view, const void *row);
void app_itself(const View *view, const void *row, GPtrArray *apps);
#define APP_ROWS                                                                                             \
    .columns = APP_COLUMNS, .id = app_id, .opens = &APP_PAGE, .apps = app_itself, .kind = ROW_APP,           \
    .sources = KINDS_APPS

// The same for clusters.
extern const Column CLUSTER_COLUMNS[];
const char *cluster_id(const View *view, const void *row);
void cluster_row_apps(const View *view, const void *row, GPtrArray *apps);
#define CLUSTER_ROWS                                                                                         \
    .columns = CLUSTER_COLUMNS, .id = cluster_id, .opens = &CLUSTER_PAGE, .apps = cluster_row_apps,          \
    .kind = ROW_CLUSTER, .sources = KIND(CLUSTER) | KINDS_APPS

// The name by which users know the app or the set with that key.
const char *key_title(const View *view, const char *key);
// NULL if it has no parent app.
const char *parent_key(const View *view, const App *app);
Cell revision_cell(const View *view, const char *revision, Role role);
// Both take a count for each AppState. The second writes a legend and a bar as wide as the screen.
Cell states_cell(const View *view, const int *counts);
void write_states(const View *view, Doc *doc, const int *counts);

CellGetter app_state, app_labels, app_cluster, app_policy, app_images, app_set_name, app_parent;
CellGetter entry_state, hpa_status, hpa_metrics, node_group_status;
Place scalers_place(const char *server);
// For DETAIL_SCALERS, if the page's app has autoscalers in a managed cluster; else NULL.
const char *app_scalers_subject(const View *view);
int app_urgency(const View *view, const void *row);
// For rows that are records.
int rank_installation_first(const View *view, const void *row);
// On the page of a finding whose subject is one of the rows, leaves that row alone in the list.
void rows_keep_concerned(const View *view, GPtrArray *rows, const char *(*id)(const View *, const void *));
// NULL on any other page than the simulator's two, and where the change cannot be simulated.
const Simulation *simulation_of(const View *view);
void write_flow(const View *view, Doc *doc);
void write_entry(const View *view, Doc *doc);
// How many apps are known to be good, and what the others wait for. It leaves the line open.
void write_outcome(const View *view, Doc *doc);
// The gravest finding in one line, and beside it how many more there are.
void write_headline(const View *view, Doc *doc, Doc *aside);
Cell owners_cell(const View *view, const Owner *owners, bool known);
// A page's `lacks`, for all that rests on who owns what.
bool shards_lack(const View *view, const Choice *choice, GPtrArray *keys);
Role ownership_role(Ownership state);
Role app_state_role(const Fleet *fleet, AppState state);
Role sync_role(const char *status);
Role health_role(const char *status);
// A status that nobody keeps current must not look reassuring. `app` may be NULL.
Role unless_frozen(const FleetApp *app, Role role);
Role severity_role(Severity severity);
// As need_detail, for the page's Application, which must be one of this installation's.
const AppDetail *need_app_detail(Doc *doc, const View *view);
// The same without a word.
const AppDetail *view_app_detail(const View *view);
// The app in Argo CD's web UI; NULL if argocd-cm has no url.
const char *app_address(const View *view, const char *key);
// Why what the cache has for that app may be out of date; NULL if there is no such reason.
const char *comparison_doubt(const View *view, const AppDetail *app);
// The subject of COMPARE_PAGE for an entry and `other`, which NULL chooses. NULL if there is none.
const char *compare_subject(const View *view, const char *key, const char *other);
// A unified diff of two objects, either of which may be NULL. Returns whether they differ.
bool doc_diff(Doc *doc, const View *view, const char *title, const Manifest *before, const Manifest *after);
// The same for every manifest of two cache entries.
bool doc_diff_entries(Doc *doc, const View *view, const CacheValue *before, const CacheValue *after);
