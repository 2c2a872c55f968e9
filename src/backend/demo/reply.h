// An answer over HTTP that is written piece by piece, so that no turn of the loop takes long.
#pragma once

#include "backend/demo/world.h"
#include "backend/outcome.h"

enum { PIECE_SIZE = 128 * KIB };

typedef enum { REPLY_DONE, REPLY_MORE, REPLY_WAITS } ReplyProgress;

// The first member of each kind of reply.
typedef struct Reply {
    Outcome outcome;
    ReplyProgress (*write)(Emitter *out, struct Reply *reply); // NULL when the outcome is all
    bool (*has_news)(const struct Reply *reply);               // of one that waits
    bool unattended;                                           // it patched an app that has no controller
} Reply;

// A reply lives in the arena. A write takes effect at once.
Reply *apiserver_reply(World *world, Arena *arena, const ApiRequest *request);
Reply *pod_log_reply(Arena *arena, const Object *object, const char *query);
Reply *exporter_reply(World *world, Arena *arena, const PodPort *address);

static inline Reply *reply_refusal(Arena *arena, int status, const char *error)
{
    Reply *reply = ARENA_NEW(arena, Reply, 1);
    reply->outcome = outcome_of_status(status, error);
    return reply;
}
