// Rules about Redis and those who use it.
#include "analysis/doctor/exam.h"
#include "analysis/fleet/redis_address.h"
#include "analysis/simulation/plan_commands.h"
#include "model/usage.h"

constexpr int FAILURES_THAT_COUNT = 10;
constexpr int RECENT_RECONCILE = 30 * MINUTE;
constexpr int RECENT_RESTART = 15 * MINUTE;

static bool predates_password(const Exam *exam, const Pod *pod)
{
    EACH (const KeyValues, secret, snapshot_list(exam->snapshot, KIND_SECRET))
        if (pod && secret->edited_at > pod->started_at)
            return true;
    return false;
}

static bool is_refused_by_redis(const Exam *, const FleetApp *app)
{
    return text_has(app->app->error, "WRONGPASS") || text_has(app->app->error, "NOAUTH");
}

static const char *restart_in_order(const Exam *exam, const Workload *redis)
{
    static const Component CLIENTS[] = {COMPONENT_REPO_SERVER, COMPONENT_SERVER, COMPONENT_CONTROLLER};
    Arena *arena = exam->arena;
    const char *kubectl = plan_kubectl(arena, exam->snapshot);
    GString *command = arena_string(arena);
    if (redis)
        g_string_printf(command, "%s && %s rollout status %s && ", plan_restart(arena, exam->snapshot, redis),
                        kubectl, plan_workload(arena, redis));
    g_string_append_printf(command, "%s rollout restart", kubectl);
    for (size_t i = 0; i < G_N_ELEMENTS(CLIENTS); i++)
        if (find_workload(exam->snapshot, CLIENTS[i]))
            g_string_append_printf(command, " %s",
                                   plan_workload(arena, find_workload(exam->snapshot, CLIENTS[i])));
    return command->str;
}

void check_redis_password(Exam *exam)
{
    GPtrArray *apps = exam_apps(exam, is_refused_by_redis);
    const bool refuses_us = text_has(exam->snapshot->sources[KIND_REDIS].error, "WRONGPASS");
    bool redis_is_older = false;
    EACH (const Pod, pod, snapshot_list(exam->snapshot, KIND_POD))
        redis_is_older |= refuses_us && is_argo_redis(exam->snapshot, pod) && predates_password(exam, pod);
    if (!apps->len && !redis_is_older)
        return;
    // Where Redis takes the Secret's password from us, it is the clients that are behind.
    const bool clients_only = snapshot_knows(exam->snapshot, KIND_REDIS);
    Finding *finding = exam_report(
        exam, SEVERITY_WARNING, "redis", "%s%s%s", apps->len ? exam_who(exam, apps) : "",
        apps->len ? " cannot be compared: " : "",
        redis_is_older
            ? "Redis still has the old password, as it started before its Secret changed (WRONGPASS)"
        : clients_only ? "Redis has the Secret's password, and a client still has an old one"
                       : "Redis refuses the password of a client");
    finding->apps = apps->len ? apps : NULL;
    finding->explains_all = true;
    finding->fix = clients_only ? "Restart the clients, then refresh the apps."
                                : "Restart Redis, then its clients, and then refresh the apps.";
    finding->command = restart_in_order(exam, clients_only ? NULL : find_argo_redis(exam->snapshot));
}

static void check_redis_client(Exam *exam, const Scrape *scrape)
{
    if (scrape_is_failing(exam->snapshot, scrape) || scrape->redis_failures.total == 0 ||
        exam_lacks_rates(exam, scrape, 0))
        return;
    const double failures = scrape_increase(scrape, &scrape->redis_failures),
                 requests = scrape_increase(scrape, &scrape->redis_requests);
    if (failures <= 0.05 * requests) {
        exam_lacks_rates(exam, scrape, WINDOW_STEP);
        return;
    }
    const Pod *pod = snapshot_get(exam->snapshot, KIND_POD, scrape->record.key);
    if (pod && pod->component == COMPONENT_REPO_SERVER &&
        !release_at_least(pod->container.version, 3, 5, 1)) {
        exam_doubt(exam, "up to Argo CD 3.5.0 the repo-server counts harmless misses as failures");
        return;
    }
    const bool old_password = predates_password(exam, pod);
    Finding *finding = exam_report(exam, SEVERITY_CRITICAL, scrape->record.name,
                                   "%.0f of the last %.0f Redis requests of %s failed%s", failures, requests,
                                   short_pod_name(scrape->record.name),
                                   old_password ? ", and it started before the password last changed" : "");
    finding->component = COMPONENT_REDIS;
    finding->silent = failures < FAILURES_THAT_COUNT;
    finding->patience = finding->silent ? 5 * MINUTE : 0;
    finding->fix = old_password ? "Restart Redis, then its clients, so that all have the new password."
                                : "Check Redis' endpoints and the network policy.";
}

void check_redis_failing(Exam *exam)
{
    for (Kind kind = KIND_METRICS; kind <= KIND_REPO_METRICS; kind++)
        EACH (const Scrape, scrape, snapshot_list(exam->snapshot, kind))
            check_redis_client(exam, scrape);
}

void check_redis_master(Exam *exam)
{
    const RedisInfo *info = snapshot_only(exam->snapshot, KIND_REDIS);
    if (!info->role)
        exam_doubt(exam, "Redis does not answer INFO");
    const bool replica = text_is(info->role, "slave");
    if (replica && info->chosen_by_user) {
        exam_doubt(exam, "--redis names a replica, which says nothing of the master that Argo CD writes to");
        return;
    }
    if (!replica && info->good_replicas != 0)
        return;
    Finding *finding = exam_report(exam, SEVERITY_CRITICAL, "redis",
                                   replica ? "only a Redis replica answers, and no master"
                                           : "the Redis master has no good replica, and so refuses writes");
    finding->patience = MINUTE;
    finding->fix = "With Redis HA, restore the Sentinels' quorum and DNS, then check HAProxy. Restart a lone "
                   "Redis, and see what has made it a replica.";
}

static bool should_be_cached(const Exam *exam, const FleetApp *app)
{
    // The controller writes the tree after the status, and the scan may have begun in between.
    const double scanned_at = exam->snapshot->sources[KIND_CACHE_ENTRY].read_at;
    return (app->state == OWNERSHIP_OK || app->state == OWNERSHIP_UNKNOWN) && !app->bad_destination &&
           app->app->created_at < scanned_at - 10 && app->app->reconciled_at < scanned_at &&
           exam->now - app->app->reconciled_at < RECENT_RECONCILE;
}

bool lacks_cached_tree(const Exam *exam, const FleetApp *app)
{
    const CacheUsage *usage = snapshot_only(exam->snapshot, KIND_CACHE_USAGE);
    if (!usage || !should_be_cached(exam, app))
        return false;
    const Usage *cached = g_hash_table_lookup(
        usage->by_app, app_cache_name(exam->arena, &app->app->record, exam->snapshot->namespace));
    return !cached || !cached->has_tree;
}

void check_cache_lost(Exam *exam)
{
    GPtrArray *missing = exam->picked;
    guint expected = 0;
    EACH (const FleetApp, app, exam->fleet->apps)
        expected += should_be_cached(exam, app);
    if (!expected && exam->fleet->apps->len)
        exam_doubt(exam, "no app has been reconciled lately");
    if (missing->len * 5 <= expected)
        return;
    const RedisInfo *info = snapshot_only(exam->snapshot, KIND_REDIS);
    const char *why = info && info->uptime < RECENT_RESTART
                          ? arena_printf(exam->arena, "; Redis restarted %s ago",
                                         format_duration(exam->arena, info->uptime))
                          : "";
    Finding *finding =
        exam_report(exam, SEVERITY_WARNING, "redis", "%u of %u apps have no resource tree in the cache%s",
                    missing->len, expected, why);
    finding->apps = missing;
    finding->fix = "Wait, or restart the controllers one at a time. Flushing Redis does not help.";
    finding->command = plan_restart(exam->arena, exam->snapshot, exam->fleet->workload);
}

static const char *find_pressure(const Exam *exam, const RedisInfo *info, bool *killed)
{
    Arena *arena = exam->arena;
    EACH (const Pod, pod, snapshot_list(exam->snapshot, KIND_POD)) {
        if (!is_argo_redis(exam->snapshot, pod))
            continue;
        if ((*killed = exam->now - pod->oom_killed_at < HOUR))
            return arena_printf(arena, "%s ran out of memory %s ago", pod->record.name,
                                exam_age(exam, pod->oom_killed_at));
        if (info->rss > 0.8 * pod->container.memory_limit)
            return arena_printf(arena, "Redis uses %s of its pod's limit of %s",
                                format_bytes(arena, info->rss),
                                format_bytes(arena, pod->container.memory_limit));
    }
    if (info->max_memory > 0 && info->used_memory > 0.9 * info->max_memory)
        return arena_printf(arena, "Redis uses %s of its maxmemory of %s",
                            format_bytes(arena, info->used_memory), format_bytes(arena, info->max_memory));
    return exam->now - info->evicted_at < 10 * MINUTE
               ? arena_printf(arena, "Redis is evicting keys, %.0f so far", info->evicted)
               : NULL;
}

void check_redis_memory(Exam *exam)
{
    const RedisInfo *info = snapshot_only(exam->snapshot, KIND_REDIS);
    if (isnan(info->used_memory))
        exam_doubt(exam, "Redis does not answer INFO");
    if (info->evicted > 0 && exam->now - exam->snapshot->watching_since < MINUTE)
        exam_doubt(exam, "needs 1m of watching to tell old evictions from new ones");
    bool killed = false;
    const char *pressure = find_pressure(exam, info, &killed);
    if (!pressure)
        return;
    const CacheUsage *usage = snapshot_only(exam->snapshot, KIND_CACHE_USAGE);
    const Usage *largest = usage && usage->families->len ? usage->families->pdata[0] : NULL;
    const char *holder = !largest ? ""
                                  : arena_printf(exam->arena, "; %s keys hold %s, the largest %s",
                                                 largest->name, format_bytes(exam->arena, largest->bytes),
                                                 format_bytes(exam->arena, largest->largest));
    exam_report(exam, killed ? SEVERITY_CRITICAL : SEVERITY_WARNING, "redis", "%s%s", pressure, holder)->fix =
        "Set maxmemory with an eviction policy, keep gzip on, and shorten reposerver.repo.cache.expiration. "
        "ARGOCD_APPLICATION_TREE_SHARD_SIZE splits big trees.";
}

static bool has_both_key_forms(const Snapshot *snapshot)
{
    const CacheUsage *usage = snapshot_only(snapshot, KIND_CACHE_USAGE);
    return usage->plain_keys && usage->gzipped_keys;
}

void check_compression(Exam *exam)
{
    const Pod *users[2] = {NULL, NULL}, *before_edit = NULL, *after_edit = NULL;
    EACH (const Pod, pod, snapshot_list(exam->snapshot, KIND_POD)) {
        if (pod->component == COMPONENT_OTHER || pod->component == COMPONENT_REDIS ||
            pod->component == COMPONENT_SET_CONTROLLER || pod->terminating)
            continue;
        const Lookup lookup = {
            .arena = exam->arena, .snapshot = exam->snapshot, .container = &pod->container};
        users[text_is(setting_compression(&lookup), "gzip")] = pod;
        *(setting_find(&lookup, NULL, "REDIS_COMPRESSION").edited_at > pod->started_at ? &before_edit
                                                                                       : &after_edit) = pod;
    }
    Finding *finding = NULL;
    if (users[0] && users[1]) {
        finding = exam_report(exam, SEVERITY_WARNING, "redis", "%s uses gzip, and %s no compression",
                              users[1]->record.name, users[0]->record.name);
    } else if (before_edit && after_edit && !exam_lacks(exam, KIND_CACHE_ENTRY) &&
               has_both_key_forms(exam->snapshot)) {
        finding = exam_report(
            exam, SEVERITY_WARNING, "redis",
            "there are keys with and without .gz, and %s started before its settings last changed",
            before_edit->record.name);
        finding->suspected = true;
    }
    if (finding)
        finding->fix = "Set one redis.compression in argocd-cmd-params-cm, and restart the controllers, the "
                       "server and the repo-server.";
}
