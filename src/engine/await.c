// Runs the loop for a command, until what it needs has been read.
#include "engine/parts.h"

static void do_nothing(void *)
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

bool installation_is_loading(const Installation *installation)
{
    const Snapshot *present = installation_peek(installation);
    if (installation->player)
        return false;
    return !snapshot_settled(present, collector_connection(installation->collector)->needs) ||
           present->sources[KIND_SECRET].state == SOURCE_LOADING;
}

// A request that falls silent fails by itself, so a source that is still loading is making progress.
void installation_await(Installation *installation)
{
    const double deadline = installation_now(installation) + LONGEST_WAIT;
    while (installation_is_loading(installation) && installation_now(installation) < deadline)
        installation_turn(installation);
    installation_give_up(installation);
}

void installation_give_up(Installation *installation)
{
    collector_give_up(installation->collector);
}
