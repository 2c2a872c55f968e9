// The gate for a pipeline: waits until apps are ok, and gives up as soon as one cannot get there.
#include "analysis/delivery/prospect.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "decode/spec.h"
#include "view/pages/pages.h"
#include "view/pages/sources.h"

constexpr int DEFAULT_SECONDS = 10 * MINUTE;
constexpr int DOUBT_SECONDS = 10;
constexpr int MOST_NAMED = 10;
constexpr int READ_AT_ONCE = 20;
constexpr double SHORTEST_PAUSE = 0.25;

typedef struct {
    const char *key;
    double doubtful_since; // NAN while there is no doubt
    double reconciled_at;  // as the watch has it
    bool was_targeted;
    bool confirmed; // by the whole Application, since it last became ok
    Prospect prospect;
} Awaited;

typedef struct {
    Run *run;
    Awaited *apps;
    guint count, arrived, hopeless;
    double deadline;
} Wait;

static void judge(const Wait *wait, const View *view, Awaited *app)
{
    const char *revision = wait->run->options->revision;
    const FleetApp *row = fleet_app(view->fleet, app->key);
    Prospect *prospect = &app->prospect;
    *prospect = app_prospect(view->arena, view->fleet, row, revision, wait->deadline);
    const bool targeted = row && app_targets(row->app, revision);
    if (row && app->was_targeted && !targeted && !text_is(row->app->sync, "Unknown"))
        *prospect = (Prospect){
            .outlook = PROSPECT_HOPELESS,
            .reason = arena_printf(view->arena, "its target has moved on to %s",
                                   text_or(short_revisions(view->arena, row->app->revision), "-"))};
    app->was_targeted |= targeted;
    app->reconciled_at = row ? row->app->reconciled_at : NAN;
    app->doubtful_since = prospect->outlook == PROSPECT_DOUBTFUL ? fmin(app->doubtful_since, view->now) : NAN;
    if (view->now - app->doubtful_since >= DOUBT_SECONDS)
        prospect->outlook = PROSPECT_HOPELESS;
}

static void look(Wait *wait, Arena *arena)
{
    View view = run_view(wait->run, (Place){.page = &AWAITED_PAGE});
    view.arena = arena;
    wait->arrived = wait->hopeless = 0;
    for (Awaited *app = wait->apps; app < wait->apps + wait->count; app++) {
        const Kind kind = strchr(key_title(&view, app->key), '/') ? KIND_FOREIGN_APP : KIND_APP;
        judge(wait, &view, app);
        // What was last heard of an app proves nothing.
        if (!snapshot_knows(view.snapshot, kind) && !view.snapshot->sources[kind].partial)
            app->prospect = (Prospect){
                .outlook = PROSPECT_UNDER_WAY,
                .reason = text_or(source_notice(&view, kind_alone(kind)).text, "it is being read")};
        app->confirmed &= app->prospect.outlook == PROSPECT_ARRIVED;
        wait->arrived += app->prospect.outlook == PROSPECT_ARRIVED;
        wait->hopeless += app->prospect.outlook == PROSPECT_HOPELESS;
    }
}

// After a change to its spec an app looks ok until it is compared again. Only the whole object shows that.
static const char *objection(Arena *arena, const Awaited *app, const Detail *detail)
{
    if (!detail->app)
        return arena_printf(arena, "it looks ok, but cannot be read: %s",
                            text_or(detail->error, "no answer"));
    EACH (const AppSource, source, detail->app->sources)
        if (!source->revision)
            return SPEC_CHANGED;
    return !text_is(detail->app->sync, "Synced") || detail->app->reconciled_at > app->reconciled_at
               ? "it has just been compared again"
               : NULL;
}

static void confirm_some(Wait *wait, Arena *arena, const GPtrArray *apps)
{
    Installation *installation = wait->run->installation;
    GPtrArray *keys = arena_list(arena);
    EACH (const Awaited, app, apps)
        g_ptr_array_add(keys, (char *)detail_key(arena, DETAIL_APP, app->key));
    Subscription *subscription = installation_subscribe(installation, 0, keys);
    for (guint i = 0; i < apps->len; i++) {
        Awaited *app = apps->pdata[i];
        const Detail *detail;
        while (!(detail = snapshot_get(installation_peek(installation), KIND_DETAIL, keys->pdata[i])))
            installation_turn(installation);
        const char *reason = objection(arena, app, detail);
        app->confirmed = !reason;
        if (reason) {
            app->prospect = (Prospect){.outlook = PROSPECT_UNDER_WAY, .reason = reason};
            wait->arrived--;
        }
    }
    subscription_end(subscription);
}

// Returns whether any app had to be read.
static bool confirm_next(Wait *wait, Arena *arena)
{
    GPtrArray *apps = arena_list(arena);
    for (Awaited *app = wait->apps; app < wait->apps + wait->count && apps->len < READ_AT_ONCE; app++)
        if (!app->confirmed)
            g_ptr_array_add(apps, app);
    confirm_some(wait, arena, apps);
    return apps->len;
}

// Reading takes time, in which the apps that were read first may have changed.
static void look_closely(Wait *wait, Arena *arena)
{
    while (wait->arrived == wait->count && confirm_next(wait, arena))
        continue;
    if (wait->arrived == wait->count)
        look(wait, arena);
}

static const char *describe(const Wait *wait, Arena *arena, const Awaited *app)
{
    const Record names = app_names(arena, app->key);
    return arena_printf(arena, "%s: %s",
                        app_title(&names, installation_peek(wait->run->installation)->namespace),
                        app->prospect.reason);
}

static const char *progress_of(const Wait *wait, Arena *arena)
{
    const Awaited *worst = wait->apps;
    for (const Awaited *app = wait->apps; app < wait->apps + wait->count; app++)
        worst = app->prospect.outlook > worst->prospect.outlook ? app : worst;
    return arena_printf(arena, "%u of %u ok · %s", wait->arrived, wait->count, describe(wait, arena, worst));
}

static void explain(const Wait *wait, Arena *arena)
{
    const guint failed = wait->hopeless ? wait->hopeless : wait->count - wait->arrived;
    int named = 0;
    complain("%s of %u %s", text_count(arena, (int)failed, "app"), wait->count,
             wait->hopeless ? "cannot get there" : "did not get there in time");
    for (const Awaited *app = wait->apps; app < wait->apps + wait->count && named < MOST_NAMED; app++) {
        if (app->prospect.outlook >= (wait->hopeless ? PROSPECT_HOPELESS : PROSPECT_UNDER_WAY)) {
            complain("%s", describe(wait, arena, app));
            named++;
        }
    }
}

// Looking takes a tenth of the time at most.
static void pause_after(const Wait *wait, gint64 look_began)
{
    Installation *installation = wait->run->installation;
    const double cost = (double)(g_get_monotonic_time() - look_began) / G_USEC_PER_SEC;
    const double until =
        fmin(installation_now(installation) + fmax(SHORTEST_PAUSE, 9 * cost), wait->deadline);
    do
        installation_turn(installation);
    while (installation_now(installation) < until);
}

static bool wait_for(Wait *wait)
{
    Progress progress = {.seconds_between = 5};
    for (;;) {
        g_autoptr(Arena) scratch = arena_new(KIB);
        const gint64 began = g_get_monotonic_time();
        look(wait, scratch);
        look_closely(wait, scratch);
        const double left = wait->deadline - installation_now(wait->run->installation);
        if (wait->arrived == wait->count || wait->hopeless || left <= 0) {
            progress_end(&progress);
            if (wait->arrived < wait->count)
                explain(wait, scratch);
            return wait->arrived == wait->count;
        }
        progress_show(&progress, progress_of(wait, scratch),
                      arena_printf(scratch, "%s left · ", format_duration(scratch, ceil(left))));
        pause_after(wait, began);
    }
}

int run_wait(Run *run)
{
    const double duration = isnan(run->options->duration) ? DEFAULT_SECONDS : run->options->duration;
    const double deadline = installation_now(run->installation) + duration;
    const GPtrArray *keys = run_select_apps(run);
    if (keys)
        run_gather(run, KINDS_VERDICT);
    if (!keys || !run_check_main(run, KIND(APP)))
        return run_give_up(run, EXIT_TROUBLE);
    Wait wait = {.run = run,
                 .apps = ARENA_NEW(run->arena, Awaited, keys->len),
                 .count = keys->len,
                 .deadline = deadline};
    for (guint i = 0; i < keys->len; i++)
        wait.apps[i] = (Awaited){.key = keys->pdata[i], .doubtful_since = NAN};
    const bool arrived = wait_for(&wait);
    if (!options_want_json(run->options)) {
        const View view = run_view(run, (Place){.page = &AWAITED_PAGE});
        run_warn_about_sources(&view, "");
    }
    run_print_apps(run, (Place){.page = &AWAITED_PAGE, .choices = keys});
    return arrived ? 0 : EXIT_NOTABLE;
}
