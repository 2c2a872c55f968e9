// How work moves through a controller's queues, over the recent window.
#pragma once

#include "analysis/fleet/fleet.h"

typedef struct {
    const Controller *controller;
    const Queue *queue;
    const char *title; // "refresh" for app_reconciliation_queue, and so on
    int workers;
    double adds, done, retries; // per second
    double mean_wait, wait, wait_p95, work, work_p95;
    double least_depth;
    double busy;  // the share of the workers' time in use
    double drain; // seconds until it is empty; INFINITY while it does not shrink
} QueueFlow;

QueueFlow queue_flow(const Controller *controller, const Queue *queue);
// The pod's name and the queue's.
const char *queue_flow_id(Arena *arena, const QueueFlow *flow);
// Right now, that is: more items than workers, and long waits or hardly an idle worker.
bool queue_is_saturated(QueueFlow flow);
// Requests that wait in a repo-server; NAN without a current scrape.
double repo_server_pending(const Snapshot *snapshot, const Pod *pod);
