// An answer over HTTP that is written piece by piece, so that no turn of the loop takes long.
#pragma once

#include "backend/demo/api_path.h"
#include "backend/demo/app_nodes.h"
#include "backend/demo/rollout.h"
#include "backend/outcome.h"

constexpr int PIECE_SIZE = 128 * KIB;

typedef enum { REPLY_DONE, REPLY_MORE, REPLY_WAITS } ReplyProgress;

// The first member of each kind of reply.
typedef struct Reply {
    Outcome outcome;
    ReplyProgress (*write)(Emitter *out, struct Reply *reply); // NULL when the outcome is all
    bool (*has_news)(const struct Reply *reply);               // of one that waits
    bool unattended;                                           // it patched an app that has no controller
} Reply;

// A reply lives in the arena. A write takes effect at once.
Reply *apiserver_reply(World *world, Arena *arena, const SimCluster *cluster, const ApiRequest *request);
// For a GET of what the cluster's apps have deployed, or of Events.
Reply *workloads_reply(World *world, Arena *arena, const SimCluster *cluster, const ApiPath *path);
// Whether an app deploys to that namespace of the cluster.
bool workloads_occupy(const SimCluster *cluster, const char *namespace);
Reply *pod_log_reply(Arena *arena, const SimPod *pod, const ApiPath *path);
Reply *exporter_reply(World *world, Arena *arena, const PodPort *address);

#define NO_SUCH_PATH "the server could not find the requested resource"

static inline Reply *reply_refusal(Arena *arena, int status, const char *error)
{
    Reply *reply = ARENA_NEW(arena, Reply, 1);
    reply->outcome = outcome_of_status(status, error);
    return reply;
}

static inline Reply *reply_not_found(Arena *arena, const ApiPath *path)
{
    return reply_refusal(arena, HTTP_NOT_FOUND,
                         arena_printf(arena, "%s \"%s\" not found", path->plural, path->name));
}
