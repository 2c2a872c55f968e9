// A command for several installations at once.
#include "analysis/doctor/blind_spot.h"
#include "cli/print.h"
#include "cli/run.h"
#include "view/core/joined.h"
#include "view/pages/groups.h"
#include "view/pages/installations.h"
#include "view/pages/pages.h"

#include <ev.h>

typedef struct {
    const char *blind_spot;
} Facts;

static const Column DOCTOR_FACTS[] = {{.key = "blindSpot", FIELD(Facts, blind_spot)}, {}};

// The doctor's JSON also has a row for each installation, so that one which gave no rows is not missed.
static const Page *page_across(Arena *arena, const Page *page)
{
    if (page == &INSTALLATIONS_PAGE)
        return page;
    Page *joined = page_joined(arena, page);
    Panel *panel = joined->panels;
    panel->untitled = true;
    // One that is down leaves every rule unchecked, and the list of those would bury the rest.
    for (; panel_exists(panel); panel++)
        panel->screen_only |= panel->optional;
    if (page == &DOCTOR_PAGE) {
        *panel = (Panel){.table = &INSTALLATIONS_TABLE, .screen_only = true};
        joined->facts = DOCTOR_FACTS;
    }
    return joined;
}

static GArray *runs_of(Arena *arena, const Roster *roster, const Options *options)
{
    GArray *runs = arena_array(arena, sizeof(Run));
    EACH (const Member, member, roster_members(roster))
        if (member->installation)
            g_array_append_vals(
                runs, &(Run){.installation = member->installation, .options = options, .arena = arena}, 1);
    return runs;
}

// Says what could not be seen, and returns that as one text; NULL if all was.
static const char *report_gaps(const View *view, bool all_sources)
{
    GPtrArray *gaps = arena_list(view->arena);
    const GPtrArray *members = view->place.choices;
    EACH (const Member, member, members) {
        const Report *report = member->installation ? installation_last_report(member->installation) : NULL;
        const char *gap = !report       ? member->error
                          : all_sources ? report->diagnosis->blind_spot
                                        : find_apps_blind_spot(view->arena, report->snapshot);
        const char *namespace = report ? report->snapshot->namespace : NULL;
        if (gap)
            g_ptr_array_add(gaps, arena_printf(view->arena, "context %s%s%s: %s", member->context,
                                               namespace ? ", namespace " : "", text_or(namespace, ""), gap));
    }
    EACH (const char, gap, gaps)
        complain("%s", gap);
    return text_or(text_join(view->arena, gaps, gaps->len), NULL);
}

static int print_across(Arena *arena, Roster *roster, const Page *page, const Page *across,
                        const Options *options, const GroupChoices *groups)
{
    GArray *runs = runs_of(arena, roster, options);
    if (page->needs_rates) {
        run_watch(&g_array_index(runs, Run, 0), runs->len, page);
        roster_await(roster);
        // A context that answered late may have brought further installations.
        runs = runs_of(arena, roster, options);
    }
    GPtrArray *parts = arena_list(arena);
    bool readable = false, failing = false;
    for (guint i = 0; i < runs->len; i++) {
        View *part = ARENA_NEW(arena, View, 1);
        *part = run_final_view(&g_array_index(runs, Run, i), (Place){.page = page, .choices = groups});
        view_prepare(part, NO_DEADLINE);
        g_ptr_array_add(parts, part);
        // The doctor's gaps are those of all its sources, and so are said below.
        if (!page->needs_rates && !find_apps_blind_spot(arena, part->snapshot))
            run_warn_about_sources(part, arena_printf(arena, "context %s: ", part->snapshot->context));
        readable |= snapshot_has(part->snapshot, KIND_APP);
        failing |= page == &DOCTOR_PAGE && diagnosis_fails(part->diagnosis, options->failing_severity);
    }
    Facts facts = {};
    const View view = {.arena = arena,
                       .now = ((const View *)parts->pdata[0])->now,
                       .place = {.page = across, .choices = roster_members(roster)},
                       .parts = parts,
                       .facts = &facts};
    facts.blind_spot = report_gaps(&view, page->needs_rates);
    const int status = print_page(&view, options);
    return status || !readable ? EXIT_TROUBLE
           : failing           ? EXIT_NOTABLE
           : facts.blind_spot  ? EXIT_INCONCLUSIVE
                               : 0;
}

int run_across(const InstallationOptions *installation, const GPtrArray *contexts, const Options *options,
               GError **error)
{
    g_autoptr(Arena) arena = arena_new(0);
    Options of_rows = *options;
    const GroupChoices groups = {.by = options->group_by,
                                 .filter = options->group_by ? g_steal_pointer(&of_rows.filter) : NULL};
    const Page *page = groups.by ? &GROUPS_PAGE : options->command->page, *across = page_across(arena, page);
    const Choice *choice = options_choice(arena, across, &of_rows);
    if (!choice || !options_choice(arena, &APPS_PAGE, &(Options){.filter = groups.filter}))
        return EXIT_TROUBLE;
    Roster *roster = roster_open(ev_default_loop(0), installation, contexts, page->needs, error);
    if (!roster)
        return EXIT_TROUBLE;
    roster_await(roster);
    const int status = print_across(arena, roster, page, across, &of_rows, &groups);
    roster_close(roster);
    return status;
}
