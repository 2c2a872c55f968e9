// Reporting findings and doubts, and picking the apps that a rule is about.
#include "analysis/doctor/exam.h"

#include "analysis/simulation/plan_commands.h"
#include "model/clues.h"

constexpr int MOST_GROUPS = 12;

Finding *exam_report(Exam *exam, Severity severity, const char *subject, const char *evidence, ...)
{
    Finding *finding = ARENA_NEW(exam->arena, Finding, 1);
    va_list arguments;
    va_start(arguments, evidence);
    *finding = (Finding){
        .rule = exam->rule,
        .id = arena_printf(exam->arena, "%s %s", exam->rule->name, subject),
        .severity = severity,
        .subject = subject,
        .evidence = arena_vprintf(exam->arena, evidence, arguments),
        .causes = exam->rule->causes,
        .since = exam->now,
    };
    va_end(arguments);
    g_ptr_array_add(exam->findings, finding);
    return finding;
}

void exam_doubt(Exam *exam, const char *reason)
{
    exam->unchecked = text_or(exam->unchecked, reason);
}

bool exam_lacks(Exam *exam, Kind kind)
{
    if (snapshot_knows(exam->snapshot, kind))
        return false;
    exam_doubt(exam, arena_printf(exam->arena, "%s: %s", kind_name(kind),
                                  text_or(exam->snapshot->sources[kind].error, "still being read")));
    return true;
}

bool exam_lacks_rates(Exam *exam, const Scrape *scrape, double seconds)
{
    if (scrape_window(scrape) >= seconds)
        return false;
    exam_doubt(exam, seconds > 0 ? arena_printf(exam->arena, "needs %s of metrics",
                                                format_duration(exam->arena, seconds))
                                 : "needs a second scrape");
    return true;
}

const char *exam_age(const Exam *exam, double time)
{
    return format_duration(exam->arena, floor(exam->now - time));
}

const char *exam_argotop(const Exam *exam)
{
    return arena_printf(exam->arena, "argotop%s -n %s", exam->snapshot->context_options,
                        text_shell_word(exam->arena, text_or(exam->snapshot->namespace, "argocd")));
}

const char *exam_command(const Exam *exam, const char *verb, const GPtrArray *apps, const char *options)
{
    GString *command = arena_string(exam->arena);
    g_string_printf(command, "%s %s", exam_argotop(exam), verb);
    EACH (const FleetApp, app, apps)
        g_string_append(g_string_append_c(command, ' '),
                        text_shell_word(exam->arena, exam_app_title(exam, app)));
    return g_string_append(command, options)->str;
}

const char *exam_kubectl(const Exam *exam, const char *words, const char *name)
{
    return arena_printf(exam->arena, "%s %s %s", plan_kubectl(exam->arena, exam->snapshot), words,
                        text_shell_word(exam->arena, name));
}

const char *exam_restore(const Exam *exam, const Workload *workload)
{
    const char *kubectl = plan_kubectl(exam->arena, exam->snapshot),
               *target = plan_workload(exam->arena, workload);
    return workload->replicas ? arena_printf(exam->arena, "%s describe %s", kubectl, target)
                              : arena_printf(exam->arena, "%s scale %s --replicas %d", kubectl, target,
                                             MAX(workload->previous_replicas, 1));
}

const char *exam_pod_name(const Controller *controller)
{
    return short_pod_name(controller->pod->record.name);
}

const char *exam_last_words(const Exam *exam, const Pod *pod)
{
    const LogTail *tail =
        pod_is_crashing(pod) ? snapshot_get(exam->snapshot, KIND_LOG_TAIL, pod->record.key) : NULL;
    return tail && tail->last_words ? arena_printf(exam->arena, "; its log ends: %s", tail->last_words) : "";
}

const char *exam_app_title(const Exam *exam, const FleetApp *app)
{
    return app_title(&app->app->record, exam->snapshot->namespace);
}

GPtrArray *exam_apps(const Exam *exam, AppTest *test)
{
    GPtrArray *apps = arena_list(exam->arena);
    EACH (FleetApp, app, exam->fleet->apps)
        if (test(exam, app))
            g_ptr_array_add(apps, app);
    return apps;
}

GPtrArray *exam_apps_of_cluster(const Exam *exam, const Cluster *cluster)
{
    GPtrArray *apps = arena_list(exam->arena);
    add_cluster_apps(cluster, apps);
    return apps;
}

GPtrArray *exam_apps_of_shard(const Exam *exam, const Controller *controller)
{
    GPtrArray *apps = arena_list(exam->arena);
    add_controller_apps(exam->fleet, controller, apps);
    return apps;
}

static int compare_largest_first(const void *a, const void *b)
{
    return compare_numbers((*(AppGroup *const *)b)->apps->len, (*(AppGroup *const *)a)->apps->len);
}

GPtrArray *exam_groups(const Exam *exam, AppTest *test)
{
    GPtrArray *groups = arena_list(exam->arena);
    g_autoptr(GHashTable) by_cluster = g_hash_table_new(NULL, NULL);
    EACH (FleetApp, app, exam->fleet->apps) {
        if (!test(exam, app))
            continue;
        AppGroup *group = g_hash_table_lookup(by_cluster, app->cluster);
        if (!group) {
            group = ARENA_NEW(exam->arena, AppGroup, 1);
            *group = (AppGroup){.name = app->cluster ? app->cluster->name : "no known cluster",
                                .apps = arena_list(exam->arena)};
            g_hash_table_insert(by_cluster, app->cluster, group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group->apps, app);
    }
    g_ptr_array_sort(groups, compare_largest_first);
    if (groups->len <= MOST_GROUPS)
        return groups;
    AppGroup *rest = groups->pdata[MOST_GROUPS - 1];
    rest->name = "other clusters";
    for (guint i = MOST_GROUPS; i < groups->len; i++)
        g_ptr_array_extend(rest->apps, ((AppGroup *)groups->pdata[i])->apps, NULL, NULL);
    g_ptr_array_set_size(groups, MOST_GROUPS);
    return groups;
}

const char *exam_who(const Exam *exam, const GPtrArray *apps)
{
    return apps->len == 1 ? exam_app_title(exam, apps->pdata[0])
                          : text_count(exam->arena, (int)apps->len, "app");
}
