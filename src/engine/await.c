// Runs the loop for a command, until what it needs has been read.
#include "engine/parts.h"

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

static bool awaits_main(const Snapshot *present, KindSet main, KindSet needs)
{
    const bool hopeless = main && snapshot_settled(present, main) && !snapshot_has_any(present, main);
    // Apps in other namespaces may be as many as the main list, and take as long.
    return !hopeless && !snapshot_settled(present, main | (needs & KINDS_APPS));
}

static bool awaits_the_rest(const Snapshot *present, KindSet needs)
{
    return !snapshot_settled(present, needs) || present->sources[KIND_SECRET].state == SOURCE_LOADING;
}

void installation_await(Installation *installation, KindSet main, double grace)
{
    const KindSet needs = collector_connection(installation->collector)->needs;
    while (awaits_main(installation_peek(installation), main, needs))
        installation_turn(installation);
    const double deadline = installation_now(installation) + grace;
    while (awaits_the_rest(installation_peek(installation), needs) &&
           installation_now(installation) < deadline)
        installation_turn(installation);
    collector_give_up(installation->collector);
}
