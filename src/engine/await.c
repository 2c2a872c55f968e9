// Runs the loop for a command, until what it needs has been read.
#include "engine/parts.h"

// Against an answer that trickles in for ever.
enum { LONGEST_WAIT = 10 * MINUTE };

static void do_nothing(void *context UNUSED)
{
}

// The timer is the backend's, since the demo's clock moves only from one of those to the next.
void installation_turn(Installation *installation)
{
    Backend *backend = installation_backend(installation);
    const Handle timer = backend->ops->after(backend, 0.25, do_nothing, NULL);
    ev_run(installation->loop, EVRUN_ONCE);
    backend->ops->cancel(backend, timer);
}

static bool is_loading(const Snapshot *present, KindSet needs)
{
    return !snapshot_settled(present, needs) || present->sources[KIND_SECRET].state == SOURCE_LOADING;
}

// A request that falls silent fails by itself, so a source that is still loading is making progress.
void installation_await(Installation *installation)
{
    const KindSet needs = collector_connection(installation->collector)->needs;
    const double deadline = installation_now(installation) + LONGEST_WAIT;
    while (is_loading(installation_peek(installation), needs) && installation_now(installation) < deadline)
        installation_turn(installation);
    installation_give_up(installation);
}

void installation_give_up(Installation *installation)
{
    collector_give_up(installation->collector);
}
