// Notes what a round wants, and makes a record of each answer.
#include "collect/round.h"

#include "collect/redis/digests.h"
#include "collect/redis/redis.h"
#include "model/model.h"
#include "util/text.h"

#include <hiredis.h>

void round_want(Round *round, const char *key, const char *stamp, const char *subject)
{
    const FollowUp *follow_up = model_get(round->connection->model, round->type->kind, key);
    g_hash_table_add(round->wanted, arena_strdup(round->arena, key));
    if (follow_up && text_is(follow_up->stamp, stamp))
        return;
    Task *task = ARENA_NEW(round->arena, Task, 1);
    *task = (Task){.round = round,
                   .key = arena_strdup(round->arena, key),
                   .stamp = arena_strdup(round->arena, stamp),
                   .subject = arena_strdup(round->arena, subject)};
    g_ptr_array_add(round->tasks, task);
}

void round_fail(Round *round, SourceState state, const char *error)
{
    round->state = state;
    round->error = arena_strdup(round->arena, error);
}

static FollowUp *new_follow_up(const Task *task, bool found)
{
    FollowUp *follow_up = record_new(task->round->type->record_size, 256, NULL, task->key);
    // What is not there yet is looked for again.
    follow_up->stamp = found ? arena_strdup(follow_up->record.arena, task->stamp) : NULL;
    return follow_up;
}

static void close_task(Task *task, FollowUp *follow_up)
{
    Round *round = task->round;
    task->request = 0;
    round->unanswered--;
    connection_wake(round->connection);
    if (follow_up)
        connection_put(round->connection, round->type->kind, follow_up);
}

void task_finish(Task *task, const cJSON *value, SourceState state, const char *error)
{
    FollowUp *follow_up = error ? NULL : new_follow_up(task, value);
    if (error)
        round_fail(task->round, state, error);
    else
        task->round->type->decode(follow_up, value);
    close_task(task, follow_up);
}

// A value with a flaw is not used in part, and not fetched again until its stamp changes.
static void on_digested(void *context, Record *record, const char *flaw)
{
    Task *task = context;
    FollowUp *follow_up = (FollowUp *)record;
    if (flaw) {
        record_free(record);
        follow_up = new_follow_up(task, true);
        follow_up->flaw = arena_printf(follow_up->record.arena, "%s: %s",
                                       text_keep(task->round->arena, task->subject), flaw);
        task->round->type->decode(follow_up, NULL);
    }
    close_task(task, follow_up);
}

// When no answer has come at all, each of the other tasks would wait as long in vain.
void task_skip_the_rest(const Task *task)
{
    task->round->next = task->round->tasks->len;
}

void task_take_value(void *context, const redisReply *reply, const Outcome *outcome)
{
    Task *task = context;
    Round *round = task->round;
    const redisReply *found = redis_found(reply, outcome);
    if (!reply)
        task_skip_the_rest(task);
    if (!found) {
        task_finish(task, NULL, SOURCE_FAILED, outcome->error);
        return;
    }
    task->request = 0;
    digests_add(&round->digests,
                (Digest){.decode = round->type->decode,
                         .needs_whole = round->type->needs_whole,
                         .record = &new_follow_up(task, true)->record,
                         .done = on_digested,
                         .context = task},
                found->str, found->len);
    connection_wake(round->connection);
}

bool round_walk(Round *round, Deadline deadline)
{
    if (!round->walk_key)
        return true;
    const GPtrArray *entries = model_list(round->connection->model, KIND_CACHE_ENTRY);
    const guint first = records_place(entries, 0, g_steal_pointer(&round->walk_key));
    for (guint i = first; i < entries->len && !round->walk_key; i++) {
        const CacheEntry *entry = entries->pdata[i];
        if (i > first && deadline_passed_at(i, deadline))
            round->walk_key = arena_strdup(round->arena, entry->record.key);
        else
            round->type->visit(round, entry, i ? entries->pdata[i - 1] : NULL);
    }
    if (round->walk_key)
        connection_wake(round->connection);
    return !round->walk_key;
}
