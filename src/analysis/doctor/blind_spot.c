// Names the gravest gap in what the doctor has read: the apps, then their owners, then any other source.
#include "analysis/doctor/blind_spot.h"

#include "analysis/doctor/doctor.h"
#include "util/text.h"
#include "util/units.h"

constexpr int OLD_SCRAPE = 2 * MINUTE;

// A right that was never granted is the user's choice, and the rules that need it are listed as unchecked.
static bool has_failed(const Snapshot *snapshot, Kind kind)
{
    const Source *source = &snapshot->sources[kind];
    switch (source->state) {
    case SOURCE_UNASKED:
    case SOURCE_OK:
        return false;
    case SOURCE_DENIED:
        return kinds_have(KINDS_APPS, kind) || (snapshot_has(snapshot, kind) && !source->partial);
    case SOURCE_ABSENT:
        return kind == KIND_APP || kind == KIND_REDIS;
    default:
        return true;
    }
}

static const char *describe_source(Arena *arena, const Snapshot *snapshot, Kind kind)
{
    return arena_printf(arena, "%s: %s", kind_name(kind),
                        text_or(snapshot->sources[kind].error, "still being read"));
}

static const char *failed_source(Arena *arena, const Snapshot *snapshot, KindSet kinds)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind) && has_failed(snapshot, kind))
            return describe_source(arena, snapshot, kind);
    return NULL;
}

static const char *why_unobserved(Arena *arena, const Fleet *fleet)
{
    if (!snapshot_has(fleet->snapshot, KIND_POD))
        return describe_source(arena, fleet->snapshot, KIND_POD);
    if (fleet->snapshot->sources[KIND_METRICS].error)
        return describe_source(arena, fleet->snapshot, KIND_METRICS);
    EACH (const Controller, controller, fleet->controllers)
        if (!controller->observed && !controller->pod->terminating)
            return arena_printf(arena, "%s has not said yet which apps it works on",
                                controller->pod->record.name);
    return "no controller was found";
}

static const char *ownership_gap(Arena *arena, const Fleet *fleet)
{
    if (!fleet->observed)
        return arena_printf(arena, "ownership was not observed: %s", why_unobserved(arena, fleet));
    if (fleet->apps_in_doubt)
        return arena_printf(arena, "ownership of %s has changed, and awaits newer scrapes",
                            text_count(arena, fleet->apps_in_doubt, "app"));
    // The rules keep quiet about these while pods come and go.
    if (fleet->rolling &&
        (fleet->cluster_states[OWNERSHIP_UNOWNED] || fleet->cluster_states[OWNERSHIP_SHARED]))
        return "ownership has not settled, as the controllers are rolling out";
    const double age = floor(fleet->now - fleet->observed_at);
    return age > OLD_SCRAPE
               ? arena_printf(arena, "ownership was last observed %s ago", format_duration(arena, age))
               : NULL;
}

const char *find_apps_blind_spot(Arena *arena, const Snapshot *snapshot)
{
    return failed_source(arena, snapshot, KINDS_APPS);
}

const char *find_blind_spot(Arena *arena, const Fleet *fleet)
{
    const char *gap = find_apps_blind_spot(arena, fleet->snapshot);
    gap = gap ? gap : ownership_gap(arena, fleet);
    // Redis says so itself when it lacks its credentials.
    return gap ? gap : failed_source(arena, fleet->snapshot, KINDS_DOCTOR & ~KIND(SECRET));
}

const char *find_scalers_blind_spot(Arena *arena, const Snapshot *snapshot)
{
    return snapshot_knows(snapshot, KIND_HPA) ? failed_source(arena, snapshot, KINDS_SCALERS | KIND(APP))
                                              : describe_source(arena, snapshot, KIND_HPA);
}
