// The details that pages show. They live in the arena, and point into the JSON, which must live there too.
#pragma once

#include "decode/cache.h"
#include "model/detail.h"

const AppDetail *decode_app_detail(Arena *arena, const cJSON *app);
const GPtrArray *decode_resource_versions(Arena *arena, const cJSON *resources);
// A large tree is stored in several parts.
const ResourceTree *decode_tree(Arena *arena, const GPtrArray *parts);
const CacheValue *decode_entry_value(Arena *arena, const Family *family, RedisValue value);
Event *decode_event(Arena *arena, const cJSON *object);

typedef struct {
    const char *name;
    const char *run; // differs after each start
    bool running, restarted;
} ContainerRun;

typedef struct {
    const GPtrArray *containers; // ContainerRuns
    const char *usual;           // one that fails, or else the one that kubectl would choose
    const char *condition;       // of the one that fails; else NULL
    bool any_restarted;
} PodContainers;

const PodContainers *decode_pod_containers(Arena *arena, const cJSON *pod);
