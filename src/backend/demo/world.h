// The simulated control plane: its clock, its dice, and its objects as the API server keeps them.
//
// It never looks at who is watching, so one seed always gives the same history.
#pragma once

#include "backend/demo/emit.h"
#include "backend/demo/names.h"
#include "backend/demo/scenario.h"
#include "backend/demo/timer_queue.h"

constexpr double WORLD_TICK = 0.25;

typedef struct World World;
typedef struct Object Object;
typedef struct SimWorkload SimWorkload;
typedef struct Nodes Nodes;

typedef enum {
    TYPE_APP,
    TYPE_PROJECT,
    TYPE_APPSET,
    TYPE_POD,
    TYPE_SECRET,
    TYPE_CONFIGMAP,
    TYPE_SERVICE,
    TYPE_EVENT,
    TYPE_STATEFULSET,
    TYPE_DEPLOYMENT,
    TYPE_HPA,
    TYPE_VPA,
    TYPE_REPLICASET,
    TYPE_JOB,
    TYPE_NETWORK_POLICY,
    TYPE_COUNT,
} ObjectType;

typedef struct {
    const char *api_version, *kind, *plural;
} TypeName;

extern const TypeName TYPE_NAMES[TYPE_COUNT];

// The first member of everything that the API serves. No JSON is kept: `write` makes it when asked.
struct Object {
    ObjectType type;
    const char *namespace, *name;
    const char *labels; // "a=b,c=d", or NULL
    // Goes on inside `metadata`, closes that, and adds the other members.
    void (*write)(Emitter *out, const Object *object);
    World *world;
    double created_at;
    guint version, first_version;
    bool deleted; // it stays, for the watches that have not heard yet
};

typedef struct {
    GPtrArray *all;      // oldest first
    GTree *by_version;   // what a watch has missed is the end of this
    GHashTable *by_name; // of those that exist
} ObjectStore;

struct World {
    Arena *arena;
    TimerQueue *timers;
    GRand *dice;
    double now, born_at;
    guint ticks, version;
    int planned_apps;
    const char *argocd_image;
    ObjectStore stores[TYPE_COUNT];

    GPtrArray *clusters, *services;
    GPtrArray *workloads; // Argo CD's come first, in the order of their roles
    Nodes *nodes;
    double load; // on the shop; 1 is its usual traffic

    // What a controller reads when it starts.
    const Algorithm *algorithm;
    bool dynamic;
    int status_workers, operation_workers;
    double settings_edited_at;
    Object *settings, *parameters, *shard_map;
    GPtrArray *slots; // dynamic distribution: the pod that holds each shard, or NULL

    double cache_hits, cache_misses;
};

// Every object lives in the world's arena until world_free, a deleted one too.
World *world_new(const FleetPlan *plan, uint32_t seed, double now);
void world_free(World *world);
void world_run_until(World *world, double time);
Handle world_after(World *world, double seconds, void (*fire)(void *context), void *context);

double world_between(World *world, double least, double most);
bool world_chance(World *world, double probability);
void *world_pick(World *world, const GPtrArray *list);
// True in one tick of every `seconds`.
bool world_every(const World *world, double seconds);

// Makes a zeroed record of `size` bytes that starts with `object`, and publishes it.
void *world_create(World *world, size_t size, Object object);
Object *world_find(const World *world, ObjectType type, const char *namespace, const char *name);
void world_touch(Object *object);
void world_delete(Object *object);
const char *world_uid(Arena *arena, const Object *object);
void world_write(Emitter *out, const Object *object);
