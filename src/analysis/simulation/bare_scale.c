// Follows each pod's old settings through a change of the pod count alone.
#include "analysis/simulation/bare_scale.h"

static void count_owners(BareScale *result, const Cluster *cluster, int owners)
{
    if (!cluster->apps || cluster->state == OWNERSHIP_SKIPPED)
        return;
    if (owners > 1)
        tally_add(&result->shared, cluster);
    if (owners == 0) {
        tally_add(&result->unowned, cluster);
        g_ptr_array_add(result->orphans, (char *)cluster->name);
    }
}

// Every pod, old or new, goes on dividing by ARGOCD_CONTROLLER_REPLICAS.
static void scale_static(Arena *arena, const Fleet *fleet, int pods, BareScale *result)
{
    int *copies = ARENA_NEW(arena, int, fleet->replicas + 1);
    for (int ordinal = 0; ordinal < pods; ordinal++) {
        const int shard = sharding_pod_shard(fleet->replicas,
                                             fleet->settings.shard != NONE ? fleet->settings.shard : ordinal);
        char *pod = arena_printf(arena, "%d", ordinal);
        if (shard == fleet->replicas)
            g_ptr_array_add(result->idle_pods, pod);
        else if (copies[shard]++)
            g_ptr_array_add(result->doubling_pods, pod);
    }
    EACH (const Cluster, cluster, fleet->clusters)
        count_owners(result, cluster, cluster->placement.shard < 0 ? 0 : copies[cluster->placement.shard]);
}

// Old pods keep the old count until they restart, and new pods divide by the new one.
static void scale_dynamic(Arena *arena, const Fleet *fleet, int pods, BareScale *result)
{
    Placement *fresh = ARENA_NEW(arena, Placement, fleet->clusters->len);
    sharding_place(fleet->algorithm, pods, fleet->inputs, fleet->clusters->len, fresh);
    for (guint i = 0; i < fleet->clusters->len; i++) {
        const Cluster *cluster = fleet->clusters->pdata[i];
        const bool old_owner = cluster->placement.shard >= 0 && cluster->placement.shard < pods;
        count_owners(result, cluster, old_owner + (fresh[i].shard >= fleet->replicas));
    }
}

BareScale bare_scale(Arena *arena, const Fleet *fleet, int pods)
{
    BareScale result = {
        .idle_pods = arena_list(arena), .doubling_pods = arena_list(arena), .orphans = arena_list(arena)};
    (fleet->settings.dynamic ? scale_dynamic : scale_static)(arena, fleet, pods, &result);
    return result;
}
