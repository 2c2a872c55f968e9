// Runs a reading command: subscribe, wait, perhaps watch, and print.
#include "cli/run.h"

#include "cli/print.h"
#include "cli/progress.h"
#include "engine/player.h"
#include "view/core/managed.h"
#include "view/pages/costs.h"
#include "view/pages/groups.h"
#include "view/pages/logs.h"
#include "view/pages/pages.h"
#include "view/pages/sources.h"
#include "view/pages/timeline.h"

// How far apart two scrapes are.
constexpr int SECOND_LOOK_SECONDS = 1;
constexpr int USUAL_TAIL = 1000;

// The subscription ends with the installation.
void run_gather(Run *run, KindSet needs)
{
    installation_subscribe(run->installation, needs, NULL);
    installation_await(run->installation);
}

bool run_check_main(const Run *run, KindSet main)
{
    const Snapshot *snapshot = installation_peek(run->installation);
    if (!main || snapshot_has_any(snapshot, main))
        return true;
    Kind kind = 0;
    while (!kinds_have(main, kind))
        kind++;
    complain("cannot read %s in context %s: %s", kind_name(kind), snapshot->context,
             text_or(snapshot->sources[kind].error, "the recording does not hold them"));
    return false;
}

View run_view(Run *run, Place place)
{
    const Report *report = installation_report(run->installation);
    return view_of_report(report, run->arena, place, report->snapshot->taken_at);
}

View run_final_view(Run *run, Place place)
{
    installation_give_up(run->installation);
    return run_view(run, place);
}

int run_give_up(Run *run, int status)
{
    const View view = run_final_view(run, (Place){.page = &SOURCES_PAGE});
    if (options_want_json(run->options))
        print_sources_alone(&view);
    return status;
}

static void show_progress(Progress *progress, const Run *run, int findings, double watched)
{
    g_autoptr(Arena) scratch = arena_new(256);
    progress_show(progress,
                  arena_printf(scratch, "watched for %s of %s%s", format_duration(scratch, floor(watched)),
                               format_duration(scratch, run->options->duration),
                               findings != NONE ? arena_printf(scratch, ": %s so far",
                                                               text_count(scratch, findings, "finding"))
                                                : ""),
                  "");
}

// Time that has passed in reading other sources need not pass again.
static double until_second_look(const Run *run)
{
    const Snapshot *present = installation_peek(run->installation);
    double first_look = -INFINITY;
    for (Kind kind = KIND_METRICS; kind <= KIND_REPO_METRICS; kind++)
        EACH (const Scrape, scrape, snapshot_list(present, kind))
            first_look = fmax(first_look, scrape->first_asked_at);
    return first_look + SECOND_LOOK_SECONDS - installation_now(run->installation);
}

// The doctor looks again and again, as it needs to know how long each finding lasts.
void run_watch(Run *runs, guint count, const Page *page)
{
    const Run *run = runs;
    const bool long_watch = !isnan(run->options->duration);
    const double start = installation_now(run->installation);
    double duration = run->options->duration;
    for (guint i = 0; !long_watch && i < count; i++)
        duration = fmax(duration, until_second_look(&runs[i]));
    Progress progress = {.seconds_between = fmax(10, duration / 20)};
    double next_look = 0;
    for (double watched; (watched = installation_now(run->installation) - start) < duration;
         installation_turn(run->installation)) {
        if (watched < next_look)
            continue;
        int findings = 0;
        for (guint i = 0; i < count; i++)
            findings += installation_report(runs[i].installation)->diagnosis->causes;
        next_look = watched + 1;
        if (long_watch)
            show_progress(&progress, run, page == &DOCTOR_PAGE ? findings : NONE, watched);
    }
    progress_end(&progress);
    for (guint i = 0; i < count; i++)
        installation_rescrape(runs[i].installation);
}

// The new subscription comes first, so that what both need is not dropped in between.
const GPtrArray *run_want_details(Run *run, const View *view)
{
    GPtrArray *keys = arena_list(view->arena);
    Subscription *old = run->details;
    view_details(view, keys);
    run->details = installation_subscribe(run->installation, 0, keys);
    subscription_end(old);
    return keys;
}

static bool has_detail(const Run *run, const char *key)
{
    const Snapshot *snapshot = installation_peek(run->installation);
    const Detail *detail = snapshot_get(snapshot, KIND_DETAIL, key);
    return snapshot->replayed || (detail && !detail->incomplete);
}

// One that has come may lead to others, so the page is asked until it has all.
static void fetch_details(Run *run, Place place)
{
    for (bool lacked = true; lacked;) {
        const View view = run_view(run, place);
        const GPtrArray *keys = run_want_details(run, &view);
        lacked = false;
        EACH (const char, key, keys)
            for (; !has_detail(run, key); lacked = true)
                installation_turn(run->installation);
    }
}

// The sources that rest on one that failed repeat its error, and are not named again.
void run_warn_about_sources(const View *view, const char *lead)
{
    GHashTable *said = arena_map(view->arena);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        // A recording has every source, also those that this page has no use for.
        const bool matters = !view->snapshot->replayed || kinds_have(view->place.page->needs, kind);
        const Span notice = matters ? source_notice(view, kind_alone(kind)) : (Span){};
        if (notice.text && notice.role != ROLE_DIM &&
            g_hash_table_add(said, (char *)text_or(view->snapshot->sources[kind].error, notice.text)))
            complain("%s%s", lead, notice.text);
    }
}

static const void *choices_for(const Run *run, const Page *page)
{
    const Options *options = run->options;
    if (page == &HPA_PAGE) {
        HpaChoices *choices = ARENA_NEW(run->arena, HpaChoices, 1);
        choices->load = isnan(options->load) ? 1 : options->load;
        return choices;
    }
    if (page == &GROUPS_PAGE) {
        GroupChoices *choices = ARENA_NEW(run->arena, GroupChoices, 1);
        *choices = (GroupChoices){.by = options->group_by, .filter = run->app_filter};
        return choices;
    }
    if (page == &LOGS_PAGE) {
        LogChoices *choices = ARENA_NEW(run->arena, LogChoices, 1);
        *choices = (LogChoices){.container = text_or(options->container, ALL_CONTAINERS),
                                .mode = options->previous ? LOG_PREVIOUS
                                        : options->follow ? LOG_FOLLOWED
                                                          : LOG_ONCE,
                                .all_pods = true,
                                .tail = options->tail == NONE ? USUAL_TAIL : options->tail};
        return choices;
    }
    if (page == &TIMELINE_PAGE) {
        TimelineChoices *choices = ARENA_NEW(run->arena, TimelineChoices, 1);
        choices->since = !isnan(options->since) ? options->since
                         : options->replay      ? INFINITY
                                                : add_known(HOUR, options->duration);
        return choices;
    }
    if (page == &EXPORT_PAGE) {
        ExportChoices *choices = ARENA_NEW(run->arena, ExportChoices, 1);
        choices->show_secrets = options->show_secrets;
        return choices;
    }
    if (options->command && options->command->page == &COSTS_PAGE) {
        CostsChoices *choices = ARENA_NEW(run->arena, CostsChoices, 1);
        choices->period = isnan(options->duration) ? PERIOD_RECENT : PERIOD_WATCHED;
        return choices;
    }
    SimulationChoices *choices = ARENA_NEW(run->arena, SimulationChoices, 1);
    choices->what_if = options->what_if;
    return page == &SIMULATION_PAGE || page == &PLAN_PAGE ? choices : NULL;
}

static const char *subject_for(const Run *run, const Page *page)
{
    const GPtrArray *arguments = run->options->arguments;
    const char *first = arguments->len ? arguments->pdata[0] : run->options->hpa;
    if (arguments->len > 1)
        return arena_printf(run->arena, "%s\n%s", first, (const char *)arguments->pdata[1]);
    return page->about_app
               ? app_key(run->arena, first, text_or(installation_peek(run->installation)->namespace, "?"))
               : first;
}

static Place timeline_place(const Run *run)
{
    const Options *options = run->options;
    const char *namespace = text_or(installation_peek(run->installation)->namespace, "?");
    return (Place){.page = &TIMELINE_PAGE,
                   .subject = options->app             ? app_key(run->arena, options->app, namespace)
                              : options->shard != NONE ? format_number(run->arena, options->shard)
                                                       : run->server,
                   .part = options->app             ? OF_APP
                           : options->shard != NONE ? OF_SHARD
                           : run->server            ? OF_CLUSTER
                                                    : NULL,
                   .choices = choices_for(run, &TIMELINE_PAGE)};
}

static Place place_of(const Run *run, const Page *page)
{
    const int deployment = run->options->deployment;
    if (page == &TIMELINE_PAGE)
        return timeline_place(run);
    return (Place){.page = page,
                   .subject = subject_for(run, page),
                   .part = deployment == NONE ? NULL : arena_printf(run->arena, "%d", deployment),
                   .cluster = run->cluster,
                   .choices = choices_for(run, page)};
}

// A finding that fails the gate is an answer, whatever else could not be seen.
static int doctor_status(const Diagnosis *diagnosis, Severity fail_on)
{
    if (diagnosis_fails(diagnosis, fail_on))
        return EXIT_NOTABLE;
    if (!diagnosis->blind_spot)
        return 0;
    complain("cannot say that all is well: %s", diagnosis->blind_spot);
    return EXIT_INCONCLUSIVE;
}

// A recording keeps what was last read, where a command that was run at that moment would have failed.
// The metrics count as failed when one pod's do.
static bool replays_stale_facts(const View *view)
{
    const Page *page = view->place.page;
    const KindSet main = (page->main | KIND(APP)) & ~(KIND(METRICS) | KIND(REPO_METRICS));
    for (Kind kind = 0; view->snapshot->replayed && page->main && page != &TIMELINE_PAGE && kind < KIND_COUNT;
         kind++) {
        const Source *source = &view->snapshot->sources[kind];
        const bool revoked = source->state == SOURCE_DENIED && !source->partial && !isnan(source->read_at);
        if (kinds_have(main, kind) && (source->state == SOURCE_STALE || revoked)) {
            complain("the %s could not be read at that moment, so this is older", kind_name(kind));
            return true;
        }
    }
    return false;
}

static int print_result(const View *view, const Options *options)
{
    const int status = print_page(view, options);
    if (view->place.page == &DOCTOR_PAGE && status != EXIT_TROUBLE)
        return doctor_status(view->diagnosis, options->failing_severity);
    return replays_stale_facts(view) ? EXIT_TROUBLE : status;
}

// What has been read whole may show that more must be, so the page is asked until it lacks nothing.
static void gather_from_outlines(Run *run, const Page *page, const Choice *choice)
{
    installation_outline_only(run->installation);
    run_gather(run, choice->needs & ~KINDS_CLUES);
    for (bool lacks = true; lacks && snapshot_knows(installation_peek(run->installation), KIND_APP);) {
        const View view = run_view(run, place_of(run, page));
        GPtrArray *keys = arena_list(run->arena);
        const bool suffice = page->lacks(&view, choice, keys);
        installation_complete(run->installation, suffice ? keys : NULL);
        installation_await(run->installation);
        lacks = suffice && keys->len;
    }
}

static int run_page(Run *run, const Page *page)
{
    const Options *options = run->options;
    const Choice *choice = options_choice(run->arena, page, options);
    if (!choice)
        return EXIT_TROUBLE;
    if (page->lacks && (!choice->table || choice->table->kind != ROW_APP || choice_gains_by_outline(choice)))
        gather_from_outlines(run, page, choice);
    run_gather(run, run->cluster ? place_needs(place_of(run, page)) : choice->needs);
    // A recorded timeline tells of the time before too.
    const bool readable =
        run->cluster || (options->replay && page == &TIMELINE_PAGE) || run_check_main(run, page->main);
    if (readable && !run->cluster && !options->follow && !options->replay &&
        (!isnan(options->duration) ||
         (page->needs_rates && snapshot_has(installation_peek(run->installation), KIND_METRICS)))) {
        run_watch(run, 1, page);
        installation_await(run->installation);
    }
    if (readable && (page->details || run->cluster))
        fetch_details(run, place_of(run, page));

    // What a report finds is on the timeline of the next.
    if (page == &TIMELINE_PAGE)
        run_final_view(run, (Place){.page = page});
    View view = run_final_view(run, place_of(run, page));
    view_prepare(&view, NO_DEADLINE);
    if (readable && !options_want_json(options))
        run_warn_about_sources(&view, "");
    if (readable && view.error)
        complain("%s", view.error);
    if (readable && options->follow && logs_can_be_followed(&view))
        return run_follow_logs(run, view.place);
    if (readable && !view.error)
        return print_result(&view, options);
    if (page->details)
        return run_give_up(run, EXIT_TROUBLE);
    if (options_want_json(options) || options_want_prometheus(options))
        print_page(&view, options);
    return EXIT_TROUBLE;
}

static int run_groups(Run run)
{
    Options of_groups = *run.options;
    run.app_filter = g_steal_pointer(&of_groups.filter);
    run.options = &of_groups;
    return options_choice(run.arena, &APPS_PAGE, &(Options){.filter = run.app_filter})
               ? run_page(&run, &GROUPS_PAGE)
               : EXIT_TROUBLE;
}

static bool find_cluster(Run *run, const Page *page)
{
    g_autoptr(GError) error = NULL;
    run_gather(run, KINDS_FLEET);
    if (!run_check_main(run, KIND(CLUSTER) | KIND(APP)))
        return false;
    const char *server = cluster_address(run_view(run, (Place){}).fleet, run->options->cluster, &error);
    if (!server)
        complain("%s", error->message);
    run->server = arena_strdup(run->arena, server);
    run->cluster = page == &TIMELINE_PAGE ? NULL : scalers_place(run->server).cluster;
    return server;
}

// The last moment before a gap says nothing of the time in it.
static bool go_to_moment(Run *run)
{
    g_autoptr(GError) error = NULL;
    Player *player = installation_player(run->installation);
    if (run->options->at && !player_go_to_text(player, run->options->at, &error)) {
        complain("%s", error->message);
        return false;
    }
    const Snapshot *snapshot = installation_peek(run->installation);
    const PlayerState state = player_state(player);
    if (state.error)
        complain("%s", state.error);
    else if (!isnan(state.gap_from))
        complain("nothing was recorded between %s and %s", format_time(run->arena, state.gap_from),
                 format_time(run->arena, state.gap_to));
    else
        complain("a replay of context %s as of %s", snapshot->context,
                 format_time(run->arena, snapshot->taken_at));
    return !state.error && isnan(state.gap_from);
}

int run_command(Installation *installation, const Options *options)
{
    g_autoptr(Arena) arena = arena_new(0);
    Run run = {.installation = installation, .options = options, .arena = arena};
    const Command *command = options->command;
    if (options->replay && !go_to_moment(&run))
        return EXIT_TROUBLE;
    if (command && command->run)
        return command->run(&run);
    if (options->group_by)
        return run_groups(run);
    const Page *page = options->hpa                  ? &HPA_PAGE
                       : options->plan               ? &PLAN_PAGE
                       : options->deployment != NONE ? &CHANGE_PAGE
                       : command                     ? command->page
                                                     : &OVERVIEW_PAGE;
    if (options->cluster && !find_cluster(&run, page))
        return run_give_up(&run, EXIT_TROUBLE);
    if (run.cluster && page == &SCALERS_PAGE)
        page = &MANAGED_SCALERS_PAGE;
    if (page == &COSTS_PAGE)
        page = &COSTS_BY_PAGES[costs_by_named(text_or(options->by, "app"))];
    return run_page(&run, page);
}
