// The VPA updater's rules for an eviction.
#include "analysis/scalers/vpa.h"

#include "util/text.h"
#include "util/units.h"

constexpr int LONG_LIVED_SECONDS = 12 * HOUR;

bool same_resource(const ResourceRef *a, const ResourceRef *b)
{
    return text_is(a->kind, b->kind) && text_is(a->namespace, b->namespace) && text_is(a->name, b->name);
}

bool vpa_mode_evicts(const Vpa *vpa)
{
    return !text_is(vpa->mode, "Off") && !text_is(vpa->mode, "Initial") && !text_is(vpa->mode, "InPlace");
}

bool vpa_controls(const Vpa *vpa, const char *container, Resource resource)
{
    const VpaPolicy *exact = NULL, *fallback = NULL;
    bool any_named = false;
    EACH (const VpaPolicy, policy, vpa->policies) {
        if (text_is(policy->container, "*"))
            fallback = policy;
        else if (text_is(policy->container, container))
            exact = policy;
        else
            any_named |= policy->controls[resource];
    }
    if (text_is(vpa->mode, "Off"))
        return false;
    if (container)
        return exact ? exact->controls[resource] : !fallback || fallback->controls[resource];
    // The advice names the containers that exist; without it, there may be one that no policy names.
    EACH (const VpaAdvice, advice, vpa->advice)
        if (vpa_controls(vpa, advice->container, resource))
            return true;
    return any_named || (!vpa->advice->len && (!fallback || fallback->controls[resource]));
}

static const ContainerRequests *find_container(const PodRequests *pod, const char *name)
{
    EACH (const ContainerRequests, container, pod->containers)
        if (text_is(container->container, name))
            return container;
    return NULL;
}

double vpa_request(const VpaPods *pods, const char *container, Resource resource)
{
    if (pods && pods->pods)
        EACH (const PodRequests, pod, pods->pods)
            if (find_container(pod, container))
                return find_container(pod, container)->requests[resource];
    return NAN;
}

static const char *out_of_bounds(Arena *arena, const VpaAdvice *advice, Resource resource, double request)
{
    const char *name = resource_name(resource);
    if (isnan(request))
        return arena_printf(arena, "%s requests no %s", advice->container, name);
    const bool below = request < advice->lower[resource];
    if (!below && !(request > advice->upper[resource]))
        return NULL;
    return arena_printf(
        arena, "%s requests %s %s, %s bound of %s", advice->container, format_quantity(arena, name, request),
        name, below ? "below the lower" : "above the upper",
        format_quantity(arena, name, below ? advice->lower[resource] : advice->upper[resource]));
}

static const char *reason_to_update(Arena *arena, const Vpa *vpa, const PodRequests *pod, double now)
{
    double difference = 0;
    bool quick_oom = false;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        double requested = 0, advised = 0;
        EACH (const VpaAdvice, advice, vpa->advice) {
            const ContainerRequests *container = find_container(pod, advice->container);
            if (!container || isnan(advice->target[resource]))
                continue;
            const char *reason = out_of_bounds(arena, advice, resource, container->requests[resource]);
            if (reason)
                return reason;
            requested += container->requests[resource];
            advised += advice->target[resource];
            quick_oom |= container->oom_after < vpa->quick_oom_seconds;
        }
        difference += fabs(requested - advised) / fmax(requested, 1);
    }
    if (quick_oom && difference > 0)
        return "a container ran out of memory soon after it started";
    if (now - pod->started_at >= LONG_LIVED_SECONDS && difference >= 0.1)
        return arena_printf(arena, "a pod older than 12h is %.0f%% off its target", difference * 100);
    return NULL;
}

EvictionCheck vpa_eviction(Arena *arena, const Vpa *vpa, const VpaPods *pods, double now)
{
    if (!vpa_mode_evicts(vpa))
        return (EvictionCheck){.verdict = EVICTION_NO,
                               .reason = arena_printf(arena, "mode %s never evicts", vpa->mode)};
    if (!vpa->advice->len)
        return (EvictionCheck){.verdict = EVICTION_NO, .reason = "it has no recommendation yet"};
    if (!pods || !pods->pods)
        return (EvictionCheck){.verdict = EVICTION_UNKNOWN, .reason = "its pods have not been read"};
    EACH (const PodRequests, pod, pods->pods) {
        const char *reason = reason_to_update(arena, vpa, pod, now);
        if (!reason)
            continue;
        if ((int)pods->pods->len < vpa->min_replicas && !pods->partial)
            return (EvictionCheck){.verdict = EVICTION_HELD_BACK,
                                   .reason = arena_printf(arena, "%s, but it evicts only from %d pods up",
                                                          reason, vpa->min_replicas)};
        return (EvictionCheck){
            .verdict = EVICTION_ELIGIBLE,
            .reason = arena_printf(
                arena, "%s%s%s", reason,
                text_is(vpa->mode, "InPlaceOrRecreate") ? "; it resizes in place first" : "",
                vpa->has_requirements ? "; its evictionRequirements may still hold it back" : "")};
    }
    if (pods->partial)
        return (EvictionCheck){
            .verdict = EVICTION_UNKNOWN,
            .reason = arena_printf(arena, "only %u of its pods were read, and those are within its bounds",
                                   pods->pods->len)};
    return (EvictionCheck){.verdict = EVICTION_NO,
                           .reason = pods->pods->len ? "every pod's requests are within its bounds"
                                                     : "it has no pods"};
}
