// One round of one kind of follow-up, and its tasks. For follow_ups.c alone.
#pragma once

#include "collect/connection.h"
#include "model/cache.h"

typedef struct Round Round;

typedef struct {
    Round *round;
    const char *key, *stamp;
    const char *subject; // what to ask Redis or the API server for
    Handle request;
} Task;

typedef struct {
    Kind kind;
    KindSet prerequisites;
    size_t record_size;
    void (*list)(Round *round);
    // For each cache entry in turn, if `list` has started a walk. There are too many for one go.
    void (*visit)(Round *round, const CacheEntry *entry, const CacheEntry *previous);
    const Family *family; // of the Redis value
    void (*decode)(void *record, const cJSON *value);
    bool needs_whole;    // else a long Redis value is decoded piece by piece
    JsonDone *on_object; // instead, for what the API server has; its context is the Task
} FollowUpType;

struct Round {
    Connection *connection;
    const FollowUpType *type;
    Arena *arena;     // of this round
    GPtrArray *tasks; // NULL between rounds
    guint next, unanswered;
    GQueue digests;       // the answers that are not all decoded yet
    GHashTable *wanted;   // the keys of the records that stay
    const char *walk_key; // where the walk over the cache's entries goes on; NULL without one
    GHashTable *failing;  // the apps whose entries it looks for
    bool has_rivals;
    int failures; // rounds in a row
    double started_at, due_at;
    SourceState state;
    const char *error;
};

// Keeps the record if its stamp is the same, else has it read again.
void round_want(Round *round, const char *key, const char *stamp, const char *subject);
void round_fail(Round *round, SourceState state, const char *error);
// Walks on over the cache's entries; true when that is over. A visit may name a key to go on from instead.
bool round_walk(Round *round, Deadline deadline);

void task_finish(Task *task, const cJSON *value, SourceState state, const char *error);
void task_skip_the_rest(const Task *task);
RedisDone task_take_value; // its context is the Task
