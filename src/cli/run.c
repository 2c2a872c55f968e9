#include "cli/run.h"

#include "cli/print.h"
#include "view/pages/pages.h"
#include "view/pages/sources.h"

#include <ev.h>
#include <stdio.h>
#include <unistd.h>

// How long the lesser sources may take after the main one, and how far apart two scrapes are.
enum { GRACE_SECONDS = 8, SECOND_LOOK_SECONDS = 1 };

static void do_nothing(void *context UNUSED)
{
}

void run_turn(Run *run)
{
    Backend *backend = collector_backend(run->collector);
    const Handle timer = backend->ops->after(backend, 0.25, do_nothing, NULL);
    ev_run(run->loop, EVRUN_ONCE);
    backend->ops->cancel(backend, timer);
}

static bool has_any(const Model *model, KindSet kinds)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(kinds, kind) && model_has(model, kind))
            return true;
    return false;
}

static void stop_waiting(Model *model)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (model->sources[kind].state == SOURCE_LOADING)
            model_report(model, kind, SOURCE_FAILED, "no answer in time");
}

void run_gather(Run *run, KindSet needs, KindSet main)
{
    Model *model = collector_model(run->collector);
    needs = collector_need(run->collector, needs);
    // Apps in other namespaces may be as many as the main list, and take as long.
    const KindSet awaited = main | (needs & KINDS_APPS);
    while (!model_settled(model, awaited) && !(main && model_settled(model, main) && !has_any(model, main)))
        run_turn(run);
    const double deadline =
        collector_now(run->collector) + fmax(GRACE_SECONDS, run->options->request_timeout);
    while ((!model_settled(model, needs) || model->sources[KIND_SECRET].state == SOURCE_LOADING) &&
           collector_now(run->collector) < deadline)
        run_turn(run);
    stop_waiting(model);
}

bool run_check_main(const Run *run, KindSet main)
{
    const Model *model = collector_model(run->collector);
    if (!main || has_any(model, main))
        return true;
    const Kind kind = (Kind)g_bit_nth_lsf(main, -1);
    complain("cannot read %s in context %s: %s", kind_name(kind), model->context, model->sources[kind].error);
    return false;
}

View run_view(Run *run, Place place)
{
    report_renew(&run->report, collector_model(run->collector), collector_now(run->collector));
    View view = report_view(&run->report, run->arena, place, collector_now(run->collector));
    view.what_if = run->options->what_if;
    view.load = run->options->hpa && isnan(run->options->load) ? 1 : run->options->load;
    view.show_secrets = run->options->show_secrets;
    return view;
}

View run_final_view(Run *run, Place place)
{
    stop_waiting(collector_model(run->collector));
    return run_view(run, place);
}

int run_give_up(Run *run, int status)
{
    const View view = run_final_view(run, (Place){&SOURCES_PAGE});
    if (options_want_json(run->options))
        print_sources_alone(&view);
    return status;
}

static void show_progress(const Run *run, double watched)
{
    g_autoptr(Arena) scratch = arena_new(256);
    fprintf(stderr, "%sargotop: watched for %s of %s: %s so far%s", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            format_duration(scratch, floor(watched)), format_duration(scratch, run->options->duration),
            text_count(scratch, run->report.diagnosis->causes, "finding"), isatty(STDERR_FILENO) ? "" : "\n");
}

// The doctor looks again and again, as it needs to know how long each finding lasts.
static void watch(Run *run, const Page *page)
{
    const bool long_watch = !isnan(run->options->duration);
    const double start = collector_now(run->collector),
                 duration = long_watch ? run->options->duration : SECOND_LOOK_SECONDS;
    const double progress_step = isatty(STDERR_FILENO) ? 1 : fmax(10, duration / 20);
    double next_look = 0, next_progress = 0;
    for (double watched; (watched = collector_now(run->collector) - start) < duration; run_turn(run)) {
        if (watched < next_look)
            continue;
        run_view(run, (Place){page});
        next_look = watched + 1;
        if (long_watch && watched >= next_progress) {
            show_progress(run, watched);
            next_progress = watched + progress_step;
        }
    }
    if (long_watch && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    collector_rescrape(run->collector);
    run_gather(run, page->needs, page->main);
}

static void fetch_details(Run *run, Place place)
{
    const View view = run_view(run, place);
    GPtrArray *keys = arena_list(run->arena);
    place.page->details(&view, keys);
    collector_show(run->collector, keys);
    EACH (const char, key, keys)
        while (!model_get(view.model, KIND_DETAIL, key))
            run_turn(run);
}

// The sources that rest on one that failed repeat its error, and are not named again.
static void warn_about_sources(const View *view)
{
    GHashTable *said = arena_map(view->arena);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const Span notice = source_notice(view, 1U << kind);
        if (notice.text && notice.role != ROLE_DIM &&
            g_hash_table_add(said, view->model->sources[kind].error))
            complain("%s", notice.text);
    }
}

static Place place_of(const Run *run, const Page *page)
{
    const Options *options = run->options;
    const char *first = options->arguments->len ? options->arguments->pdata[0] : options->hpa;
    if (options->arguments->len > 1)
        return (Place){page,
                       arena_printf(run->arena, "%s\n%s", first, (const char *)options->arguments->pdata[1])};
    return (Place){page, page->about_app ? app_key(run->arena, first,
                                                   text_or(collector_model(run->collector)->namespace, "?"))
                                         : first};
}

static int run_page(Run *run, const Page *page)
{
    const Options *options = run->options;
    const Model *model = collector_model(run->collector);
    run_gather(run, page->needs, page->main);
    const bool readable = run_check_main(run, page->main);
    if (readable && (!isnan(options->duration) || (page->needs_rates && model_has(model, KIND_METRICS))))
        watch(run, page);
    if (readable && page->details)
        fetch_details(run, place_of(run, page));

    View view = run_final_view(run, place_of(run, page));
    if (page->prepare)
        page->prepare(&view);
    if (readable && !options_want_json(options))
        warn_about_sources(&view);
    if (readable && view.error)
        complain("%s", view.error);
    if (readable && !view.error)
        return print_page(&view, options);
    if (page->details)
        return run_give_up(run, EXIT_TROUBLE);
    if (options_want_json(options))
        print_page(&view, options);
    return EXIT_TROUBLE;
}

int run_command(struct ev_loop *loop, Collector *collector, const Options *options)
{
    g_autoptr(Arena) arena = arena_new(0);
    Run run = {loop, collector, options, arena};
    const Command *command = options->command;
    const Page *page = options->hpa    ? &HPA_PAGE
                       : options->plan ? &PLAN_PAGE
                       : command       ? command->page
                                       : &OVERVIEW_PAGE;
    const int status =
        command && command->arguments == ARGUMENTS_APPS ? run_action(&run) : run_page(&run, page);
    arena_free(run.report.arena);
    return status;
}
