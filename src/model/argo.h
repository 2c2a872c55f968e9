// Argo CD's own objects, as far as the panes show them.
#pragma once

#include "model/record.h"

#define IN_CLUSTER_SERVER "https://kubernetes.default.svc"
#define IN_CLUSTER_NAME "in-cluster"
#define SKIP_ANNOTATION "argocd.argoproj.io/skip-reconcile"
#define REFRESH_ANNOTATION "argocd.argoproj.io/refresh"
#define APPROVAL_ANNOTATION "argocd.argoproj.io/deletion-approved"
// Who turned auto-sync off with argotop, when, and what its settings were. An ApplicationSet removes any
// annotation that is not its own, so on its apps a condition says the same.
#define PAUSE_ANNOTATION "argotop/paused"
#define PAUSE_CONDITION "PausedByArgotop"
#define PAUSE_SETTINGS_LEAD "; it was "

// Self-heal attempts this close together count as one fight.
constexpr int HEAL_WINDOW = 15 * MINUTE;

// Names a resource. In an ignore rule, an empty name or namespace matches any.
typedef struct ResourceRef {
    const struct ResourceRef *next;
    const char *group, *kind, *namespace, *name;
} ResourceRef;

// What an app has only when something is amiss or unusual. Most apps share one that is empty.
typedef struct {
    const char *shared;    // its SharedResourceWarning
    const char *excluded;  // its first ExcludedResourceWarning
    const char *repeated;  // its first RepeatedResourceWarning
    const char *unhealthy; // a resource and its message, where the status has them
    const char *drifted;   // the first resource that is out of sync, if auto-sync is on and self-heal is off
    const char *failure;   // why the last attempt of a sync that is retrying failed
    const char *paused;    // "by USER at TIME", while auto-sync is off at argotop's request
    const ResourceRef *replica_ignores;
    double unhydrated_since; // while it waits for its first hydration, or for one that runs; else 0 or NAN
} AppNotes;

typedef struct {
    Record record;
    const char *project;
    const char *labels; // "key=value,key=value"
    const char *server, *cluster_name, *target_namespace;
    const char *repo, *target;   // the first source's
    const char *releases;        // "REPOSITORY@TARGET" for each source, joined by commas
    const char *revision;        // what Git last had; one for each source, joined by commas
    const char *deployed;        // what it runs, in the same form; NULL if nothing is known to
    const char *synced_revision; // what the last sync applied, in the same form
    const char *tried_revision;  // what the running or last sync is about
    const char *sync, *health;
    const char *error;                     // the message of its gravest error condition
    const char *phase, *operation_message; // of the running or last operation
    const char *initiator;                 // of that: a user, or "auto-sync"
    const char *images;                    // joined by commas
    const char *past;       // its deployments of the last days, the latest first: see model/timeline.h
    const char *set;        // the name of the ApplicationSet that owns it
    const char *tracked_by; // the app that its tracking ID names, as Redis keys name it
    const AppNotes *notes;  // never NULL

    const ResourceRef *workloads; // what an HPA of this cluster could scale
    double created_at, reconciled_at, deleted_at, error_since;
    double operation_started_at, operation_finished_at;
    double placed_at;    // when we saw it appear or change destination; 0 if it was there at the start
    double requested_at; // since when we have seen a refresh or a sync wait for a controller; else NAN
    // When these last changed; NAN if that was before we came, and the status does not say.
    double operation_changed_at, sync_changed_at, health_changed_at;
    double healed_at;     // when `heals` last rose
    int differing;        // resources that are out of sync
    int prunable;         // those of them that have left Git
    uint32_t source_hash; // of the first source, as in the keys of manifest entries
    int retries, heal_attempts;
    int heals;          // how often we saw it heal itself at this revision
    bool outline;       // only its name, sync, health, revision and project are known
    bool early;         // it was read before the list, which may turn out not to have it
    bool watches_paths; // it has manifest-generate-paths
    bool hydrates;      // it has a sourceHydrator
    bool empty;         // its source renders no resource, and it lacks allowEmpty
    bool automated, self_heal, prunes, respects_ignores, has_autoscaler;
    bool skipped, deleting, refresh_requested, operation_requested;
    bool dry_run, healing; // of the running or last operation
    bool comparison_error, spec_error, sync_error, hydration_error;
} App;

// Where one app of a progressive sync stands.
typedef struct {
    const char *app; // its name
    const char *status, *message;
    int step; // from 1; NONE if no step selects the app
    double since;
} SetProgress;

// Fields of apps that their owner leaves alone.
typedef struct {
    const char *app;   // NULL for all
    const char *field; // as a JSON pointer
} IgnoredField;

typedef struct {
    Record record;
    const char *error;
    double error_since;
    double unseen_since;       // its creation, until a controller gives it a status; else NAN
    const char *policy;        // applicationsSync, or NULL
    const GPtrArray *ignored;  // IgnoredFields
    const GPtrArray *steps;    // of a progressive sync: what each selects, as a text
    const GPtrArray *progress; // SetProgress, by the app's name
    int current_step;          // the first that has an app which is not Healthy; NONE if there is none
} AppSet;

// A cluster Secret, less its credentials.
typedef struct {
    Record record;
    const char *id, *name, *server;
    const char *pin_text; // as written; NULL if there is none
    int pin;              // NONE unless that is a plain integer
    bool skipped;
    const char *flaw; // why Argo CD cannot decode its config, and so does not count it; else NULL
} ClusterSecret;

typedef struct {
    const char *kind, *schedule, *duration, *time_zone;
    const GPtrArray *applications, *namespaces, *clusters; // globs
    bool manual_sync, match_all;
} SyncWindow;

typedef struct {
    Record record;
    const char *labels;
    const GPtrArray *windows;
    const GPtrArray *source_namespaces; // patterns
    double edited_at;
} Project;

// The value of `key` in "key=value,key=value", and its size; NULL if it has none.
const char *labels_find(const char *labels, const char *key, size_t key_size, size_t *size);
// Does `labels` hold every pair of `selector`? An empty selector selects nothing.
bool labels_select(const char *selector, const char *labels);

// The name that Argo CD gives the app in Redis keys.
const char *app_cache_name(Arena *arena, const Record *app, const char *installation);
// The record key for such a name.
const char *app_key_of_cache_name(Arena *arena, const char *name, const char *installation);
// A record's key, namespace and name, from the key alone.
Record app_names(Arena *arena, const char *key);
// The name by which users know it: with its namespace only outside the installation's.
const char *app_title(const Record *app, const char *installation);
// The record key for "name" or "namespace/name".
const char *app_key(Arena *arena, const char *title, const char *installation);
// "Kind namespace/name", and then the group of a kind that is not Kubernetes' own.
const char *resource_title(Arena *arena, const ResourceRef *resource);
// Differs between any two resources of one cluster.
const char *resource_id(Arena *arena, const ResourceRef *resource);
// How much its outline alone calls for a look; the worst is 0.
constexpr int OUTLINE_RANK_QUIET = 2;
constexpr int OUTLINE_RANK_CALM = 4;
int app_outline_rank(const App *app);
bool app_awaits_approval(const App *app);
bool phase_is_running(const char *phase);
bool phase_has_failed(const char *phase);
// The item of a list that commas divide, counting from 0; NULL if there is none.
const char *comma_item(Arena *arena, const char *list, int index);
// All of its items, of which NULL has none.
GPtrArray *comma_items(Arena *arena, const char *list);
// A whole hash, as opposed to a branch, a tag or a chart's version.
bool revision_is_commit(const char *revision, size_t size);
// NULL unless the set syncs that app step by step.
const SetProgress *set_progress(const AppSet *set, const char *app);
// Commits cut to seven digits, of a list that commas divide.
const char *short_revisions(Arena *arena, const char *revisions);
// As text_keep, but of a long error it is a tool's command line that goes, and not the cause behind it.
const char *error_keep(Arena *arena, const char *message);
// An error's cause: without the layers that Argo CD wraps every one in, and without a tool's command line.
const char *error_essence(const char *message);
