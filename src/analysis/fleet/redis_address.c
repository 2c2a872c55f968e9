// Where the controller looks for Redis, and which of the namespace's Redis pods that leads to.
#include "analysis/fleet/redis_address.h"

#include "util/text.h"

#define DEFAULT_SERVER "argocd-redis:6379"

// A pod, or the pods of a workload.
typedef struct {
    const char *name, *labels, *ip;
} Candidate;

const GPtrArray *redis_sentinels(const Lookup *controller)
{
    const GPtrArray *flags = setting_all(controller, "--sentinel");
    return flags->len ? flags : setting_list(controller, NULL, "REDIS_SENTINEL_HOSTS");
}

const char *redis_server(const Lookup *controller)
{
    return text_or(setting_find(controller, "--redis", "REDIS_SERVER").value, DEFAULT_SERVER);
}

// Is the host "name", or "name.namespace" with or without the cluster's domain?
static bool is_local(const Snapshot *snapshot, const char *host)
{
    const char *dot = strchr(host, '.');
    if (!dot || !g_str_has_prefix(dot + 1, snapshot->namespace))
        return !dot;
    const char *domain = dot + 1 + strlen(snapshot->namespace);
    return !*domain || g_str_has_prefix(domain, ".svc");
}

const Service *find_service(const Snapshot *snapshot, const char *host)
{
    g_autofree char *name = is_local(snapshot, host) ? g_strndup(host, strcspn(host, ".")) : NULL;
    EACH (const Service, service, snapshot_list(snapshot, KIND_SERVICE))
        if (text_is(name, service->record.name) || text_is(host, service->cluster_ip))
            return service;
    return NULL;
}

// The pods of a Redis with replicas are named like its HAProxy and its announce Services, less those words.
static size_t stem_size(const char *name)
{
    const char *end = strstr(name, "-haproxy");
    end = end ? end : strstr(name, "-announce-");
    return end ? (size_t)(end - name) : strlen(name);
}

static bool is_named_after(const Candidate *redis, const char *name)
{
    const size_t size = stem_size(name);
    return strncmp(redis->name, name, size) == 0 && (!redis->name[size] || redis->name[size] == '-');
}

static bool leads_to(const Lookup *controller, const char *address, const Candidate *redis)
{
    const Snapshot *snapshot = controller->snapshot;
    const char *host = arena_strndup(controller->arena, address, strcspn(address, ":"));
    const char *dot = strchr(host, '.');
    const Service *service = find_service(snapshot, host);
    // A pod's own name stands before that of its headless Service.
    if (!service && dot)
        service = find_service(snapshot, dot + 1);
    if (service) {
        const char *name = service->record.name;
        const bool selects_it_directly = service->selector && !name[stem_size(name)];
        return !service->external_name && (labels_select(service->selector, redis->labels) ||
                                           (!selects_it_directly && is_named_after(redis, name)));
    }
    if (!is_local(snapshot, host))
        return text_is(host, redis->ip);
    // With the Services or the address out of sight, names and labels are all there is to go by.
    const bool in_sight = snapshot_has(snapshot, KIND_SERVICE) && !text_is(address, DEFAULT_SERVER);
    return !in_sight && (is_named_after(redis, arena_strndup(controller->arena, host, strcspn(host, "."))) ||
                         labels_select("app.kubernetes.io/part-of=argocd", redis->labels));
}

static bool is_used(const Snapshot *snapshot, Candidate redis)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    const Lookup controller = {
        .arena = scratch, .snapshot = snapshot, .container = find_controller_spec(snapshot)};
    const GPtrArray *sentinels = redis_sentinels(&controller);
    EACH (const char, address, sentinels)
        if (leads_to(&controller, address, &redis))
            return true;
    return !sentinels->len && leads_to(&controller, redis_server(&controller), &redis);
}

bool is_argo_redis(const Snapshot *snapshot, const Pod *pod)
{
    return pod->component == COMPONENT_REDIS &&
           is_used(snapshot, (Candidate){.name = pod->record.name, .labels = pod->labels, .ip = pod->ip});
}

const Workload *find_argo_redis(const Snapshot *snapshot)
{
    const Workload *found = NULL;
    for (Kind kind = KIND_STATEFULSET; kind <= KIND_DEPLOYMENT; kind++)
        EACH (const Workload, workload, snapshot_list(snapshot, kind))
            if (workload->component == COMPONENT_REDIS && (!found || workload->replicas > found->replicas) &&
                is_used(snapshot, (Candidate){.name = workload->record.name, .labels = workload->pod_labels}))
                found = workload;
    return found;
}
