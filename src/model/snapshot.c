// Reading a snapshot. model.c makes them, and counts their references.
#include "model/snapshot.h"

const void *snapshot_get(const Snapshot *snapshot, Kind kind, const char *key)
{
    return records_find(snapshot->records[kind], key);
}

const void *snapshot_get_named(const Snapshot *snapshot, Kind kind, const char *name)
{
    g_autofree char *key =
        name && snapshot->namespace ? g_strconcat(snapshot->namespace, "/", name, NULL) : NULL;
    return snapshot_get(snapshot, kind, key);
}

const void *snapshot_only(const Snapshot *snapshot, Kind kind)
{
    const GPtrArray *records = snapshot->records[kind];
    return records->len ? records->pdata[0] : NULL;
}

bool snapshot_has(const Snapshot *snapshot, Kind kind)
{
    return !isnan(snapshot->sources[kind].read_at);
}

bool snapshot_has_any(const Snapshot *snapshot, KindSet kinds)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind) && snapshot_has(snapshot, kind))
            return true;
    return false;
}

bool snapshot_knows(const Snapshot *snapshot, Kind kind)
{
    const SourceState state = snapshot->sources[kind].state;
    return state == SOURCE_OK || (state == SOURCE_ABSENT && kind_is_optional(kind));
}

// An idle dashboard looks every 10 seconds. The demo's clock leaps, and nothing is missed by that.
bool follows_silence(const Snapshot *snapshot, double last_look)
{
    constexpr int LONGEST_SILENCE = 30;
    return !snapshot->simulated && snapshot->taken_at - last_look > LONGEST_SILENCE;
}

bool snapshot_settled(const Snapshot *snapshot, KindSet kinds)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind) && snapshot->sources[kind].state <= SOURCE_LOADING)
            return false;
    return true;
}
