// Rules about ApplicationSets: those that report an error, and those that stand still without one.
#include "analysis/doctor/exam.h"
#include "analysis/fleet/owners.h"

// A generator may ask a slow Git host, and a controller may have many sets to get through.
constexpr int MOST_LISTED = 5;
constexpr int FIRST_STATUS_SECONDS = 3 * MINUTE;
constexpr int STEP_SECONDS = 10 * MINUTE;

static const char *set_title(const Exam *exam, const AppSet *set)
{
    return app_title(&set->record, exam->snapshot->namespace);
}

static const char *describe_set(const Exam *exam, const AppSet *set)
{
    return arena_printf(exam->arena, "kubectl%s -n %s describe applicationset %s",
                        exam->snapshot->context_options, text_shell_word(exam->arena, set->record.namespace),
                        text_shell_word(exam->arena, set->record.name));
}

static const char *name_sets(const Exam *exam, const GPtrArray *sets)
{
    GPtrArray *names = arena_list(exam->arena);
    EACH (const AppSet, set, sets)
        g_ptr_array_add(names, (char *)set_title(exam, set));
    return arena_printf(exam->arena, "the ApplicationSet%s %s", sets->len > 1 ? "s" : "",
                        text_join(exam->arena, names, 3));
}

static const GPtrArray *our_sets(const Exam *exam)
{
    GPtrArray *sets = arena_list(exam->arena);
    const GPtrArray *namespaces = watched_namespaces(exam->arena, exam->snapshot);
    EACH (AppSet, set, snapshot_list(exam->snapshot, KIND_APPSET))
        if (set_is_ours(exam->snapshot, namespaces, set))
            g_ptr_array_add(sets, set);
    return sets;
}

static void report_appsets(Exam *exam, const GPtrArray *sets)
{
    const AppSet *first = sets->pdata[0];
    bool alike = true;
    EACH (const AppSet, set, sets)
        alike &= text_is(error_essence(set->error), error_essence(first->error));
    Finding *finding =
        exam_report(exam, SEVERITY_WARNING, set_title(exam, first), "%s cannot keep %s apps current: %s",
                    name_sets(exam, sets), sets->len > 1 ? "their" : "its",
                    alike ? error_essence(first->error) : "each has an error of its own");
    finding->since = fmin(exam->now, first->error_since);
    finding->fix = "Correct the set's generator or its template. The set is tried again within minutes.";
    finding->command = describe_set(exam, first);
}

void check_appsets(Exam *exam)
{
    GHashTable *by_error = arena_map(exam->arena);
    GPtrArray *groups = arena_list(exam->arena);
    const GPtrArray *all = our_sets(exam);
    EACH (AppSet, set, all) {
        if (!set->error)
            continue;
        const char *error = error_essence(set->error);
        const bool has_room = groups->len < MOST_LISTED || g_hash_table_contains(by_error, error);
        GPtrArray *sets = arena_list_at(exam->arena, by_error, has_room ? error : "");
        if (!sets->len)
            g_ptr_array_add(groups, sets);
        g_ptr_array_add(sets, set);
    }
    EACH (const GPtrArray, sets, groups)
        report_appsets(exam, sets);
}

// The sets keep their last status, which says that all is well.
static void report_controller_down(Exam *exam, const Workload *controller, const GPtrArray *sets)
{
    Finding *finding =
        exam_report(exam, SEVERITY_WARNING, controller->record.name,
                    "the ApplicationSet controller is down: %s; nothing works on %s",
                    controller->replicas ? "no pod is ready" : "scaled to 0", name_sets(exam, sets));
    EACH (const Pod, pod, snapshot_list(exam->snapshot, KIND_POD))
        finding->suspected |= labels_select(controller->pod_labels, pod->labels) && !pod->restarts &&
                              !pod->terminating && exam->now - pod->created_at < MINUTE;
    finding->fix = "Restore the workload.";
    finding->command = exam_restore(exam, controller);
}

static void check_unseen(Exam *exam, const GPtrArray *sets)
{
    GPtrArray *unseen = arena_list(exam->arena);
    EACH (AppSet, set, sets)
        if (exam->now - set->unseen_since > FIRST_STATUS_SECONDS)
            g_ptr_array_add(unseen, set);
    if (!unseen->len)
        return;
    Finding *finding = exam_report(exam, SEVERITY_WARNING, set_title(exam, unseen->pdata[0]),
                                   "no controller has given %s a status", name_sets(exam, unseen));
    finding->fix = arena_printf(
        exam->arena,
        "A set belongs in the namespace %s, or in one that both applicationsetcontroller.namespaces and "
        "application.namespaces include. If it is there, see that an ApplicationSet controller runs, and "
        "read its log.",
        exam->snapshot->namespace);
    finding->command = describe_set(exam, unseen->pdata[0]);
}

// Why the step cannot end with this app; NULL if it is on its way, or has a finding of its own.
static const char *obstacle_of(const Exam *exam, const FleetApp *row, const SetProgress *progress)
{
    const App *app = row->app;
    if (text_is(progress->status, "Healthy"))
        return NULL;
    if (row->verdict.state == APP_DEGRADED)
        return arena_printf(exam->arena, "is degraded: %s", row->verdict.reason);
    const double since = fmax(progress->since, fmax(row->verdict.since, app->operation_finished_at));
    const bool idle =
        row->verdict.state == APP_OK || (text_is(progress->status, "Pending") && !row->verdict.trouble &&
                                         !app->operation_requested && text_is(app->sync, "OutOfSync"));
    return idle && exam->now - since > STEP_SECONDS
               ? arena_printf(exam->arena, "has been %s for %s, though no sync runs", progress->status,
                              exam_age(exam, since))
               : NULL;
}

static void check_step(Exam *exam, const AppSet *set, const GPtrArray *members)
{
    GPtrArray *apps = arena_list(exam->arena);
    FleetApp *blocker = NULL;
    const char *obstacle = NULL;
    EACH (FleetApp, row, members) {
        const SetProgress *progress = set_progress(set, row->app->record.name);
        if (!progress || progress->step == NONE)
            continue;
        if (!obstacle && progress->step == set->current_step && (obstacle = obstacle_of(exam, row, progress)))
            blocker = row;
        if (row->verdict.state == APP_HELD && !text_is(progress->status, "Healthy"))
            g_ptr_array_add(apps, row);
    }
    if (!blocker || !apps->len)
        return;
    Finding *finding =
        exam_report(exam, SEVERITY_WARNING, set_title(exam, set),
                    "the ApplicationSet %s holds %s back at step %d: %s %s", set_title(exam, set),
                    exam_who(exam, apps), set->current_step, exam_app_title(exam, blocker), obstacle);
    g_ptr_array_remove(apps, blocker);
    g_ptr_array_insert(apps, 0, blocker);
    finding->apps = apps;
    finding->causes = "release-degraded";
    const bool degraded = blocker->verdict.state == APP_DEGRADED;
    finding->fix = degraded
                       ? "The step ends when that app is healthy. Repair it, or revert the commit in Git."
                       : "The ApplicationSet controller has lost track of that app, and its log may say "
                         "why. Syncing the apps by hand delivers the commit meanwhile.";
    finding->command = degraded ? exam_command(exam, "tree", arena_list_of(exam->arena, blocker), "")
                                : describe_set(exam, set);
}

// A controller that runs the steps lists every app in the set's status, as soon as it has made them.
static bool never_began(const Exam *exam, const AppSet *set, const FleetApp *row)
{
    return !set->progress->len && row->verdict.state == APP_MANUAL && text_is(row->app->sync, "OutOfSync") &&
           exam->now - row->app->created_at > FIRST_STATUS_SECONDS;
}

static void check_steps(Exam *exam, const GPtrArray *sets)
{
    GHashTable *members = arena_map(exam->arena);
    GPtrArray *idle_sets = arena_list(exam->arena), *idle_apps = arena_list(exam->arena);
    // Names repeat across namespaces, so each member is checked against its own set below.
    EACH (const AppSet, set, sets)
        if (set->steps->len && !set->error && (!set->progress->len || set->current_step != NONE))
            arena_list_at(exam->arena, members, set->record.name);
    if (!g_hash_table_size(members))
        return;
    EACH (FleetApp, row, exam->fleet->apps)
        if (row->app->set && g_hash_table_contains(members, row->app->set))
            g_ptr_array_add(g_hash_table_lookup(members, row->app->set), row);
    EACH (AppSet, set, sets) {
        const GPtrArray *namesakes = g_hash_table_lookup(members, set->record.name);
        if (!namesakes || !set->steps->len || set->error)
            continue;
        GPtrArray *own = arena_list(exam->arena);
        const guint before = idle_apps->len;
        EACH (FleetApp, row, namesakes)
            if (text_is(row->app->record.namespace, set->record.namespace))
                g_ptr_array_add(never_began(exam, set, row) ? idle_apps : own, row);
        if (idle_apps->len > before)
            g_ptr_array_add(idle_sets, set);
        check_step(exam, set, own);
    }
    if (!idle_sets->len)
        return;
    Finding *finding = exam_report(exam, SEVERITY_WARNING, "progressive syncs",
                                   "nothing syncs %s: the RollingSync of %s has never begun",
                                   exam_who(exam, idle_apps), name_sets(exam, idle_sets));
    finding->apps = idle_apps;
    finding->fix =
        "Set applicationsetcontroller.enable.progressive.syncs to \"true\" in argocd-cmd-params-cm, "
        "and restart the ApplicationSet controller. If it is set, that controller's log says why.";
}

static bool has_empty_step(const AppSet *set)
{
    g_autoptr(GHashTable) filled = g_hash_table_new(NULL, NULL);
    EACH (const SetProgress, progress, set->progress)
        if (progress->step != NONE)
            g_hash_table_add(filled, GINT_TO_POINTER(progress->step));
    return g_hash_table_size(filled) < set->steps->len;
}

// Leaving an app out may be meant. Beside a step that selects nothing, it is a label that does not match.
static void check_left_out(Exam *exam, const GPtrArray *sets)
{
    GPtrArray *apps = arena_list(exam->arena), *owners = arena_list(exam->arena);
    bool mistaken = false;
    EACH (AppSet, set, sets) {
        const guint before = apps->len;
        EACH (const SetProgress, progress, set->progress) {
            const FleetApp *row =
                progress->step == NONE
                    ? fleet_app(exam->fleet, app_key(exam->arena, progress->app, set->record.namespace))
                    : NULL;
            if (row && row->verdict.state == APP_MANUAL && text_is(row->app->sync, "OutOfSync"))
                g_ptr_array_add(apps, (FleetApp *)row);
        }
        if (apps->len == before)
            continue;
        g_ptr_array_add(owners, set);
        mistaken |= has_empty_step(set);
    }
    if (!apps->len)
        return;
    Finding *finding = exam_report(exam, mistaken ? SEVERITY_WARNING : SEVERITY_INFO, "steps",
                                   "nothing syncs %s: no step of %s selects %s", exam_who(exam, apps),
                                   name_sets(exam, owners), apps->len == 1 ? "it" : "them");
    finding->apps = apps;
    finding->fix = "Make the apps' labels match a step's matchExpressions, or sync them by hand.";
    finding->command = describe_set(exam, owners->pdata[0]);
}

void check_appsets_stalled(Exam *exam)
{
    const GPtrArray *sets = our_sets(exam);
    if (!sets->len)
        return;
    const Workload *controller =
        exam_lacks(exam, KIND_DEPLOYMENT) ? NULL : find_workload(exam->snapshot, COMPONENT_SET_CONTROLLER);
    if (controller && controller->ready <= 0) {
        report_controller_down(exam, controller, sets);
        return;
    }
    check_unseen(exam, sets);
    check_steps(exam, sets);
    check_left_out(exam, sets);
}

// It is no alarm, since a set for pull requests or for an optional add-on is often meant to be empty.
void check_appsets_empty(Exam *exam)
{
    const GPtrArray *sets = our_sets(exam);
    if (!sets->len || !exam->fleet->has_all_apps)
        return;
    GHashTable *filled = arena_map(exam->arena);
    EACH (const App, app, snapshot_list(exam->snapshot, KIND_APP))
        if (app->set)
            g_hash_table_add(filled, (char *)app->set);
    GPtrArray *empty = arena_list(exam->arena);
    EACH (AppSet, set, sets)
        if (!set->error && isnan(set->unseen_since) && !g_hash_table_contains(filled, set->record.name))
            g_ptr_array_add(empty, set);
    if (!empty->len)
        return;
    Finding *finding = exam_report(exam, SEVERITY_INFO, set_title(exam, empty->pdata[0]), "%s %s no apps",
                                   name_sets(exam, empty), empty->len > 1 ? "have" : "has");
    finding->fix = "Unless that is meant, compare its generators' selectors and paths with the clusters' "
                   "labels and with Git.";
    finding->command = describe_set(exam, empty->pdata[0]);
}
