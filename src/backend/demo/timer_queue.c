// Keeps timers sorted by time, and finds them by handle.
#include "backend/demo/timer_queue.h"

#include "util/base.h"

typedef struct {
    double time;
    Handle handle;
    void (*fire)(void *context);
    void *context;
} SimTimer;

struct TimerQueue {
    GTree *by_time;
    GHashTable *by_handle; // owns the timers
    Handle last_handle;
};

static int compare_timers(const void *left, const void *right)
{
    const SimTimer *a = left, *b = right;
    return a->time != b->time ? compare_numbers(a->time, b->time)
                              : (a->handle > b->handle) - (a->handle < b->handle);
}

TimerQueue *timer_queue_new(void)
{
    TimerQueue *queue = g_new(TimerQueue, 1);
    *queue = (TimerQueue){.by_time = g_tree_new(compare_timers),
                          .by_handle = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
    return queue;
}

void timer_queue_free(TimerQueue *queue)
{
    g_tree_unref(queue->by_time);
    g_hash_table_unref(queue->by_handle);
    g_free(queue);
}

Handle timer_queue_reserve(TimerQueue *queue)
{
    return ++queue->last_handle;
}

Handle timer_queue_add(TimerQueue *queue, double time, void (*fire)(void *context), void *context)
{
    SimTimer *timer = g_new(SimTimer, 1);
    *timer = (SimTimer){.time = time, .handle = timer_queue_reserve(queue), .fire = fire, .context = context};
    g_tree_insert(queue->by_time, timer, NULL);
    g_hash_table_insert(queue->by_handle, &timer->handle, timer);
    return timer->handle;
}

void timer_queue_cancel(TimerQueue *queue, Handle handle)
{
    const SimTimer *timer = g_hash_table_lookup(queue->by_handle, &handle);
    if (!timer)
        return;
    g_tree_remove(queue->by_time, timer);
    g_hash_table_remove(queue->by_handle, &handle);
}

double timer_queue_next_time(const TimerQueue *queue)
{
    GTreeNode *first = g_tree_node_first(queue->by_time);
    return first ? ((const SimTimer *)g_tree_node_key(first))->time : INFINITY;
}

void timer_queue_fire_next(TimerQueue *queue)
{
    const SimTimer due = *(const SimTimer *)g_tree_node_key(g_tree_node_first(queue->by_time));
    timer_queue_cancel(queue, due.handle);
    due.fire(due.context);
}
