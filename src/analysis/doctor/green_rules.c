// Rules about apps that Argo CD calls Synced and Healthy, though they do not get what Git has.
#include "analysis/doctor/exam.h"

constexpr int HYDRATION_SECONDS = 10 * MINUTE;
constexpr int LONGEST_REFS = 15 * MINUTE;
constexpr int PLACEHOLDER_SECONDS = 3 * DAY;

static GPtrArray *reconciled_apps(const Exam *exam, AppTest *test)
{
    GPtrArray *apps = arena_list(exam->arena);
    EACH (FleetApp, app, exam->fleet->apps)
        if (test(exam, app) && app->state != OWNERSHIP_SKIPPED && !app->app->deleting)
            g_ptr_array_add(apps, app);
    return apps;
}

// `words` are Argo CD's, about the first of the apps.
static Finding *report_lack(Exam *exam, GPtrArray *apps, const char *subject, const char *words)
{
    const bool one = apps->len == 1;
    Finding *finding = exam_report(exam, SEVERITY_WARNING, subject, "%s %s not get all that Git has%s%s: %s",
                                   exam_who(exam, apps), one ? "does" : "do", one ? "" : "; in ",
                                   one ? "" : exam_app_title(exam, apps->pdata[0]), words);
    finding->apps = apps;
    return finding;
}

static const AppNotes *first_notes(const GPtrArray *apps)
{
    return ((const FleetApp *)apps->pdata[0])->app->notes;
}

static bool lacks_a_resource(const Exam *, const FleetApp *app)
{
    return app->app->notes->excluded;
}

// Argo CD neither applies nor compares such a resource.
void check_excluded(Exam *exam)
{
    GPtrArray *apps = reconciled_apps(exam, lacks_a_resource);
    if (!apps->len)
        return;
    Finding *finding = report_lack(exam, apps, "argocd-cm", first_notes(apps)->excluded);
    finding->fix = "Take the kind out of resource.exclusions; if resource.inclusions is set, the kind must "
                   "be in it too. Then refresh the apps. If nothing needs the resource, remove it from Git.";
    finding->command = exam_kubectl(exam, "edit configmap", "argocd-cm");
}

static bool repeats_a_resource(const Exam *, const FleetApp *app)
{
    return app->app->notes->repeated && !text_has(app->app->releases, ",");
}

static bool overrides_a_resource(const Exam *, const FleetApp *app)
{
    return app->app->notes->repeated;
}

// Among several sources, repeating a resource is the documented way to override it.
void check_repeated(Exam *exam)
{
    GPtrArray *mistaken = reconciled_apps(exam, repeats_a_resource);
    GPtrArray *apps = mistaken->len ? mistaken : reconciled_apps(exam, overrides_a_resource);
    if (!apps->len)
        return;
    Finding *finding = report_lack(exam, apps, "repeated resources", first_notes(apps)->repeated);
    finding->severity = mistaken->len ? SEVERITY_WARNING : SEVERITY_INFO;
    finding->fix = "Keep one definition of the resource, unless a later source is meant to override it.";
}

static bool is_empty(const Exam *, const FleetApp *app)
{
    return app->app->empty && !app->app->notes->excluded && !app->verdict.trouble;
}

// One that has been left so for days is a placeholder.
static bool is_new_and_empty(const Exam *exam, const FleetApp *app)
{
    return is_empty(exam, app) && !app->app->phase && exam->now - app->app->created_at < PLACEHOLDER_SECONDS;
}

// One that has been synced may have been emptied on purpose, or be made of hooks that are run by hand.
void check_empty(Exam *exam)
{
    GPtrArray *unsynced = reconciled_apps(exam, is_new_and_empty);
    GPtrArray *apps = unsynced->len ? unsynced : reconciled_apps(exam, is_empty);
    if (!apps->len)
        return;
    GPtrArray *names = arena_list(exam->arena);
    EACH (const FleetApp, app, apps)
        g_ptr_array_add(names, (char *)exam_app_title(exam, app));
    Finding *finding =
        exam_report(exam, unsynced->len ? SEVERITY_WARNING : SEVERITY_INFO, "empty apps",
                    "%s %s Synced with no resources%s", text_join(exam->arena, names, 3),
                    apps->len == 1 ? "is" : "are", unsynced->len ? ", and never deployed" : "");
    finding->apps = apps;
    finding->fix = "Check the source's path, directory.recurse and directory.include, or the chart's values. "
                   "Hooks alone start no auto-sync. If the app is meant to be empty, set allowEmpty.";
    finding->command = exam_command(exam, "app", arena_list_of(exam->arena, apps->pdata[0]), "");
}

static bool hydrates(const Exam *, const FleetApp *app)
{
    return app->app->hydrates;
}

static bool awaits_hydration(const Exam *exam, const FleetApp *app)
{
    const double since = app->app->notes->unhydrated_since;
    return since > 0 && exam->now - since > HYDRATION_SECONDS && !app->verdict.trouble;
}

static bool hydrator_is_off(const Exam *exam)
{
    const Lookup lookup = {
        .arena = exam->arena, .snapshot = exam->snapshot, .container = find_controller_spec(exam->snapshot)};
    const char *flag = "--hydrator-enabled", *variable = "ARGOCD_HYDRATOR_ENABLED";
    // A source that we cannot read leaves the value open.
    return exam->fleet->newest && !setting_is_on(&lookup, flag, variable) &&
           !isinf(setting_find(&lookup, flag, variable).edited_at);
}

void check_hydration(Exam *exam)
{
    GPtrArray *apps = reconciled_apps(exam, hydrates);
    const bool off = apps->len && hydrator_is_off(exam);
    apps = off || !apps->len ? apps : reconciled_apps(exam, awaits_hydration);
    if (!apps->len)
        return;
    Finding *finding = exam_report(
        exam, SEVERITY_WARNING, "hydrator", "nothing hydrates %s: %s", exam_who(exam, apps),
        off ? "the controller's hydrator is turned off" : "no hydration has ended in over 10m of waiting");
    finding->apps = apps;
    finding->fix =
        off ? "Set hydrator.enabled to \"true\" in argocd-cmd-params-cm, see that the commit server "
              "runs, and restart the controllers."
            : "See that the commit server runs, and that the repository has a Secret for writing. "
              "The controller's log says more.";
    finding->command = off ? exam_kubectl(exam, "edit configmap", "argocd-cmd-params-cm") : NULL;
}

static bool follows_a_ref(const App *app)
{
    return !app->target || !revision_is_commit(app->target, strlen(app->target));
}

// By repository. Their keys, "git-refs|REPOSITORY|1.8.3.gz", lie together among perhaps a million.
static GHashTable *find_lasting_refs(const Exam *exam, double seconds)
{
    GHashTable *lasting = arena_map(exam->arena);
    const GPtrArray *entries = snapshot_list(exam->snapshot, KIND_CACHE_ENTRY);
    for (guint i = records_place(entries, 0, FAMILY_GIT_REFS->start); i < entries->len; i++) {
        CacheEntry *entry = entries->pdata[i];
        if (entry->family != FAMILY_GIT_REFS)
            break;
        const char *repo = entry->record.name + strlen(FAMILY_GIT_REFS->start);
        if (entry->expires_at - exam->now > seconds)
            g_hash_table_insert(lasting, arena_strndup(exam->arena, repo, strcspn(repo, "|")), entry);
    }
    return lasting;
}

// A periodic comparison takes the branches from the cache. Only a refresh that is asked for goes to Git.
void check_commits_seen(Exam *exam)
{
    const double period = exam->fleet->settings.resync;
    if (!exam->fleet->newest || exam->fleet->period_unloaded) {
        exam_doubt(exam, "the resync period is not known");
        return;
    }
    if (period == 0) {
        exam_report(
            exam, SEVERITY_INFO, "timeout.reconciliation",
            "Git is not polled: timeout.reconciliation is 0, so a commit that no webhook reports is missed")
            ->fix = "Set a long period instead, such as 1h, and restart the controllers and the repo-server.";
        return;
    }
    GHashTable *lasting = find_lasting_refs(exam, fmax(3 * period, LONGEST_REFS));
    if (!g_hash_table_size(lasting))
        return;
    GPtrArray *apps = arena_list(exam->arena);
    EACH (FleetApp, app, exam->fleet->apps)
        if (app->app->repo && g_hash_table_contains(lasting, app->app->repo) && follows_a_ref(app->app) &&
            app->state != OWNERSHIP_SKIPPED)
            g_ptr_array_add(apps, app);
    if (!apps->len)
        return;
    const char *repo = ((const FleetApp *)apps->pdata[0])->app->repo;
    const CacheEntry *entry = g_hash_table_lookup(lasting, repo);
    Finding *finding = exam_report(exam, SEVERITY_WARNING, "revision cache",
                                   "%s will miss new commits: the branches of %s are cached for %s more, "
                                   "though they are polled every %s",
                                   exam_who(exam, apps), repo,
                                   format_duration(exam->arena, floor(entry->expires_at - exam->now)),
                                   format_duration(exam->arena, period));
    finding->apps = apps;
    finding->fix = "Give the repo-server the controller's timeout.reconciliation, and no longer "
                   "--revision-cache-expiration. Restart it, then refresh one app of each repository.";
}
