// Karpenter's NodePools, held against their limits.
#include "decode/common.h"
#include "util/units.h"

// In thousandths, like every quantity.
constexpr double ONE = 1000.0;

static double quantity_of(const cJSON *amounts, const char *resource)
{
    return json_quantity_milli(json_member(amounts, resource), "");
}

static bool is_cpu_or_memory(const char *resource)
{
    return text_is(resource, "cpu") || text_is(resource, "memory");
}

// The fewest CPUs that the pool's requirements let a node have; NAN if they do not say.
static double least_cpu(const cJSON *object)
{
    double least = NAN;
    JSON_EACH (requirement, object, "spec.template.spec.requirements") {
        const char *key = text_or(json_text(requirement, "key"), ""),
                   *relation = json_text(requirement, "operator");
        if (!g_str_has_suffix(key, "/instance-cpu") && !g_str_has_suffix(key, "/sku-cpu"))
            continue;
        double lowest = NAN;
        JSON_EACH (value, requirement, "values")
            lowest = fmin(lowest, json_quantity_milli(value, ""));
        if (text_is(relation, "Gt"))
            least = fmax(least, lowest + ONE);
        else if (text_is(relation, "In") || text_is(relation, "Gte"))
            least = fmax(least, lowest);
    }
    return least;
}

// Karpenter launches only a node whose whole capacity fits under every limit. Returns "cpu 48 of 64".
static const char *hold_against_limit(Arena *arena, NodeGroup *group, const cJSON *object,
                                      const char *resource)
{
    const bool counts_nodes = text_is(resource, "nodes");
    const double used = counts_nodes ? MAX(0, group->target) * ONE
                                     : fmax(0, quantity_of(json_at(object, "status.resources"), resource));
    const double limit = quantity_of(json_at(object, "spec.limits"), resource), room = limit - used;
    const double least = text_is(resource, "cpu") ? least_cpu(object) : NAN;
    // A limit of no GPUs does not hold back a pool whose nodes have none.
    if (used > 0 || counts_nodes || is_cpu_or_memory(resource))
        group->at_limit |= room <= 0 || room < least;
    if (isnan(least) && group->target > 0)
        group->cramped |= room < used / group->target;
    return arena_printf(arena, "%s %s of %s", text_keep(arena, resource),
                        format_quantity(arena, resource, used),
                        isnan(limit) ? "unlimited" : format_quantity(arena, resource, limit));
}

void *decode_node_pool(const Decoding *decoding)
{
    const cJSON *object = decoding->object;
    NodePool *pool = DECODE_RECORD(NodePool, 256, object);
    if (!pool)
        return NULL;
    Arena *arena = pool->record.arena;
    const char *ready = json_text(json_find(object, "status.conditions", "type", "Ready"), "status");
    pool->group = (NodeGroup){
        .name = pool->record.name,
        .manager = "Karpenter",
        .health = !ready                   ? NULL
                  : text_is(ready, "True") ? "Healthy"
                                           : "Unhealthy",
        .ready = NONE,
        .target = json_int(object, "status.nodes",
                           whole(json_quantity_milli(object, "status.resources.nodes") / ONE)),
        .min = NONE,
        .max = whole(json_quantity_milli(object, "spec.limits.nodes") / ONE),
        .candidates = NONE,
    };
    GPtrArray *uses = arena_list(arena);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        g_ptr_array_add(uses,
                        (char *)hold_against_limit(arena, &pool->group, object, resource_name(resource)));
    JSON_EACH (limit, object, "spec.limits")
        if (limit->string && !is_cpu_or_memory(limit->string))
            g_ptr_array_add(uses, (char *)hold_against_limit(arena, &pool->group, object, limit->string));
    pool->group.note = text_keep(arena, text_join(arena, uses, uses->len));
    return pool;
}
