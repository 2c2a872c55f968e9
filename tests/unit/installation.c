#include "installation.h"

#include "decode/cache.h"
#include "model/usage.h"

#define CLUSTERS "abcd"
#define ROUND_ROBIN "{'name':'" ALGORITHM_VARIABLE "','value':'round-robin'}"
#define DYNAMIC ROUND_ROBIN ",{'name':'ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION','value':'true'}"

constexpr int STEP = 10;

typedef struct {
    double adds, done, wait, work, reconciles, redis_requests, redis_failures;
} Totals;

Exporter pods[3];
const char *repo_server_metrics;

static Totals totals[G_N_ELEMENTS(pods)];
static const Diagnosis *last;

static const char *template(const char *component, const char *env)
{
    return arena_printf(
        scratch,
        "'metadata':{'labels':{'app.kubernetes.io/name':'%s'}},'spec':{'containers':[{'name':'%s',"
        "'image':'argocd:v3.4.3','resources':{'limits':{'memory':'4Gi'}},'env':[%s]}]}",
        component, component, env);
}

void start_pod(const char *name, const char *component, double age, const char *env)
{
    drop(KIND_POD, name);
    patch(KIND_POD, name, "{%s}", template(component, env));
    patch(
        KIND_POD, name,
        "{'metadata':{'uid':'%s','creationTimestamp':'%s'},'status':{'conditions':[{'type':'Ready','status':"
        "'True'}],'containerStatuses':[{'name':'%s','state':{'running':{'startedAt':'%s'}}}]}}",
        ago(age), ago(age), component, ago(age));
}

static const char *pod_name(int number)
{
    return arena_printf(scratch, CONTROLLER "-%d", number);
}

static const char *static_env(int replicas)
{
    return arena_printf(scratch, ROUND_ROBIN ",{'name':'" REPLICAS_VARIABLE "','value':'%d'}", replicas);
}

void start_controller(int number, double age, int replicas)
{
    start_pod(pod_name(number), CONTROLLER, age, static_env(replicas));
}

static void put_workload(Kind kind, const char *name, int replicas, const char *env)
{
    patch(kind, name,
          "{'spec':{'replicas':%d,'template':{%s}},'status':{'replicas':%d,'readyReplicas':%d,'"
          "updatedReplicas':%d}}",
          replicas, template(name, env), replicas, replicas, replicas);
}

void set_replicas(int count, int variable)
{
    put_workload(KIND_STATEFULSET, CONTROLLER, count, static_env(variable));
}

void start_dynamic_controller(int number, double age)
{
    start_pod(pod_name(number), CONTROLLER, age, DYNAMIC);
}

void set_heartbeats(int shards, double age)
{
    GString *slots = arena_string(scratch);
    for (int shard = 0; shard < shards; shard++)
        g_string_append_printf(
            slots, "%s{\\'ShardNumber\\':%d,\\'ControllerName\\':\\'%s\\',\\'HeartbeatTime\\':\\'%s\\'}",
            shard ? "," : "", shard, pod_name(shard), ago(age));
    patch(KIND_CONFIGMAP, SHARD_CONFIGMAP, "{'data':{'shardControllerMapping':'[%s]'}}", slots->str);
}

void go_dynamic(void)
{
    set_replicas(0, 2);
    put_workload(KIND_DEPLOYMENT, CONTROLLER, 2, DYNAMIC);
    start_dynamic_controller(0, HOUR);
    start_dynamic_controller(1, HOUR);
    set_heartbeats(2, 0);
}

void set_cluster(const char *name, const char *key, const char *value)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)value, strlen(value));
    patch(KIND_CLUSTER, name, "{'metadata':{'uid':'%s'},'data':{'%s':'%s'}}", name, key, encoded);
}

void set_redis_info(const char *lines)
{
    const char *text = arena_printf(scratch, "\n%s\nrole:master\nused_memory:1000\nevicted_keys:0\n", lines);
    model_put(model, KIND_REDIS, decode_redis_info(text, model_only(model, KIND_REDIS), now), now);
}

void put_cache_key(const char *key)
{
    model_put(model, KIND_CACHE_ENTRY, decode_cache_key(key), now);
}

void put_follow_up(Kind kind, const char *key, size_t size, void (*decode)(void *, const cJSON *),
                   const cJSON *value)
{
    void *record = record_new(size, 0, NULL, key);
    decode(record, value);
    model_put(model, kind, record, now);
}

void set_oom_killed(const char *pod, const char *container, double age, int restarts)
{
    patch(KIND_POD, pod,
          "{'status':{'containerStatuses':[{'name':'%s','restartCount':%d,"
          "'lastState':{'terminated':{'reason':'OOMKilled','finishedAt':'%s'}}}]}}",
          container, restarts, ago(age));
}

static void add_cluster(char letter)
{
    const char *name = arena_printf(scratch, "%c", letter),
               *server = arena_printf(scratch, "https://%s", name);
    set_cluster(name, "name", name);
    set_cluster(name, "server", server);
    for (int i = 1; i <= 2; i++) {
        patch(KIND_APP, arena_printf(scratch, "%s%d", name, i),
              "{'spec':{'destination':{'server':'%s'},'source':{'repoURL':'https://git/apps'}},'status':{"
              "'reconciledAt':'%s','sync':{'status':'Synced','revision':'" REVISION "'}}}",
              server, ago(5));
        put_cache_key(arena_printf(scratch, "app|resources-tree|%s%d|1.8.3.gz", name, i));
    }
}

int installation_setup(void **state)
{
    model_setup(state);
    last = NULL;
    memset(totals, 0, sizeof totals);
    pods[0] = pods[1] = pods[2] = (Exporter){
        "", .adds = 1, .done = 1, .work = 0.1, .connected = 1, .redis_requests = 10, .memory = 2e8};
    pods[0].clusters = "ac";
    pods[1].clusters = "bd";
    repo_server_metrics = "process_resident_memory_bytes 1e8\n";
    patch(KIND_CONFIGMAP, "argocd-cm",
          "{'metadata':{'labels':{'app.kubernetes.io/"
          "part-of':'argocd'}},'data':{'cluster.inClusterEnabled':'false'}}");
    set_replicas(2, 2);
    start_controller(0, HOUR, 2);
    start_controller(1, HOUR, 2);
    put_workload(KIND_DEPLOYMENT, REPO_SERVER, 1, "");
    start_pod(REPO_SERVER "-x", REPO_SERVER, HOUR, "");
    put_workload(KIND_DEPLOYMENT, REDIS, 1, "");
    start_pod(REDIS "-x", REDIS, HOUR, "");
    set_redis_info("uptime_in_seconds:3600");
    for (const char *letter = CLUSTERS; *letter; letter++)
        add_cluster(*letter);
    return 0;
}

static void export_cluster(GString *out, const Exporter *pod, const Totals *total, char name)
{
    for (int i = 1; i <= 2; i++)
        if (!text_is(pod->ignores, arena_printf(scratch, "%c%d", name, i)))
            g_string_append_printf(
                out, "argocd_app_info{namespace='argocd',name='%c%d',dest_server='https://%c'} 1\n", name, i,
                name);
    g_string_append_printf(
        out,
        "argocd_cluster_connection_status{server='https://%c'} %f\n"
        "argocd_cluster_cache_age_seconds{server='https://%c'} %f\n"
        "argocd_app_reconcile_count{dest_server='https://%c'} %f\n"
        "argocd_cluster_events_total{server='https://%c',group='apps',kind='ReplicaSet'} %f\n",
        name, pod->connected, name, pod->cache_age, name, total->reconciles, name, total->reconciles);
}

static const char *export(const Exporter *pod, const Totals *total)
{
    GString *out = arena_string(scratch);
    for (const char *letter = pod->clusters; *letter; letter++)
        export_cluster(out, pod, total, *letter);
    const struct {
        const char *name;
        double value;
    } queue[] = {
        {"depth", pod->depth},
        {"longest_running_processor_seconds", pod->longest_running},
        {"adds_total", total->adds},
        {"queue_duration_seconds_sum", total->wait},
        {"queue_duration_seconds_count", total->done},
        {"work_duration_seconds_sum", total->work},
        {"work_duration_seconds_count", total->done},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(queue); i++)
        g_string_append_printf(out, "workqueue_%s{name='" REFRESH_QUEUE "'} %f\n", queue[i].name,
                               queue[i].value);
    g_string_append_printf(out,
                           "workqueue_depth{name='" OPERATION_QUEUE "'} 0\n"
                           "argocd_redis_request_total{failed='false'} %f\n"
                           "argocd_redis_request_total{failed='true'} %f\n"
                           "process_resident_memory_bytes %f\n%s",
                           total->redis_requests, total->redis_failures, pod->memory, text_or(pod->more, ""));
    return g_strdelimit(out->str, "'", '"');
}

static double scraped_at(const char *pod)
{
    const Scrape *latest = snapshot_get_named(model_peek(model), KIND_METRICS, pod);
    return latest ? latest->asked_at : NAN;
}

static void scrape_all(void)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(pods); i++) {
        const Pod *pod = snapshot_get_named(model_peek(model), KIND_POD, pod_name(i));
        if (!pod || !pods[i].clusters)
            drop(KIND_METRICS, pod_name(i));
        else if (model_has(model, KIND_METRICS) && scraped_at(pod_name(i)) != now)
            scrape(KIND_METRICS, pod_name(i), pod->uid, export(&pods[i], &totals[i]));
    }
    if (model_has(model, KIND_REPO_METRICS))
        scrape(KIND_REPO_METRICS, REPO_SERVER "-x", "x", repo_server_metrics);
}

const Diagnosis *look(void)
{
    scrape_all();
    CacheUsage *usage = cache_usage_new();
    EACH (const CacheEntry, entry, model_list(model, KIND_CACHE_ENTRY))
        cache_usage_add(usage, entry);
    cache_usage_finish(usage);
    model_put(model, KIND_CACHE_USAGE, usage, now);
    Fleet *fleet = fleet_begin(scratch, snapshot());
    fleet_work(scratch, fleet, NO_DEADLINE);
    delivery_work(delivery_begin(scratch, fleet), NO_DEADLINE);
    Diagnosis *diagnosis = diagnosis_begin(scratch, fleet);
    diagnosis_work(diagnosis, last, NO_DEADLINE);
    return last = diagnosis;
}

void pass(int seconds)
{
    for (look(); seconds > 0; seconds -= STEP) {
        for (size_t i = 0; i < G_N_ELEMENTS(pods); i++) {
            totals[i].adds += STEP * pods[i].adds;
            totals[i].done += STEP * pods[i].done;
            totals[i].wait += STEP * pods[i].done * pods[i].wait;
            totals[i].work += STEP * pods[i].done * pods[i].work;
            totals[i].reconciles += STEP * pods[i].reconciles;
            totals[i].redis_requests += STEP * pods[i].redis_requests;
            totals[i].redis_failures += STEP * pods[i].redis_failures;
        }
        now += STEP;
        look();
    }
}

const Finding *finding(const char *rule)
{
    const Diagnosis *diagnosis = look();
    EACH (const Finding, found, diagnosis->findings)
        if (text_is(found->rule->name, rule))
            return found;
    return NULL;
}

const char *verdict(const char *rule)
{
    const Finding *found = finding(rule);
    if (found)
        return arena_printf(scratch, "%s%s", severity_name(found->severity), found->suspected ? "?" : "");
    EACH (const Unchecked, unchecked, last->unchecked)
        if (text_is(unchecked->rule->name, rule))
            return "unchecked";
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (text_is(RULES[i].name, rule))
            return "passed";
    return "no such rule";
}

const char *stories(void)
{
    GString *names = arena_string(scratch);
    const Diagnosis *diagnosis = look();
    EACH (const Finding, found, diagnosis->findings)
        if (!found->cause)
            g_string_append_printf(names, "%s%s", names->len ? " " : "", found->rule->name);
    return names->str;
}
