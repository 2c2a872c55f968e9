// The keys of the simulator.
#include "analysis/simulation/plan.h"
#include "tui/keys.h"

static const double LOADS[] = {0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4, 6, 10};

static const Page *page_of(Ui *ui)
{
    return ui_page(ui)->place.page;
}

static Place row_place(Ui *ui)
{
    OpenPage *page = ui_page(ui);
    return on_row(ui)
               ? table_open(open_page_view(page), open_page_frame(page)->panel->table, open_page_row(page))
               : (Place){};
}

static bool on_hpa(Ui *ui)
{
    return page_of(ui) == &HPA_PAGE || row_place(ui).page == &HPA_PAGE;
}

bool on_simulation(Ui *ui)
{
    return page_of(ui) == &SIMULATION_PAGE || page_of(ui) == &PLAN_PAGE;
}

bool on_sharding(Ui *ui)
{
    return on_simulation(ui) || page_of(ui) == &SHARDS_PAGE || page_of(ui) == &SHARD_PAGE;
}

bool on_scalable(Ui *ui)
{
    return on_hpa(ui) || on_sharding(ui) || page_of(ui) == &OVERVIEW_PAGE;
}

bool on_removable(Ui *ui)
{
    return open_page_row_kind(ui_page(ui)) == ROW_CLUSTER || open_page_row_kind(ui_page(ui)) == ROW_POD;
}

// The change being tried: a new one, unless the simulation is on the screen.
static WhatIf *what_if(Ui *ui)
{
    if (!on_simulation(ui)) {
        arena_reset(ui->session.simulation_arena);
        ui->session.simulation.what_if = WHAT_IF_NOTHING;
    }
    ui->session.simulation.written_plan = NULL;
    return &ui->session.simulation.what_if;
}

static void show_simulation(Ui *ui)
{
    if (on_simulation(ui))
        ui_rebuild(ui);
    else
        ui_open(ui, (Place){.page = &SIMULATION_PAGE, .choices = &ui->session.simulation});
}

static void shift_load(Ui *ui, int direction)
{
    const bool open = page_of(ui) == &HPA_PAGE;
    const double load = open && ui_page(ui)->place.choices ? ui->session.hpa.load : 1;
    int index = 0;
    while (LOADS[index] < load)
        index++;
    ui->session.hpa.load = LOADS[CLAMP(index + direction, 0, (int)G_N_ELEMENTS(LOADS) - 1)];
    if (!open)
        ui_open(ui, row_place(ui));
    ui_page(ui)->place.choices = &ui->session.hpa;
    ui_rebuild(ui);
}

static void shift(Ui *ui, int direction)
{
    if (on_hpa(ui)) {
        shift_load(ui, direction);
        return;
    }
    WhatIf *change = what_if(ui);
    if (change->replicas == NONE && ui->session.report->fleet->replicas == NONE) {
        ui_say(ui, ROLE_WARNING, "The present number of replicas is not known; i shows the sources.");
        return;
    }
    const int replicas = change->replicas != NONE
                             ? change->replicas
                             : CLAMP(ui->session.report->fleet->replicas, 1, MOST_REPLICAS);
    change->replicas = CLAMP(replicas + direction, 1, MOST_REPLICAS);
    change->added_pin = change->added_pin < change->replicas ? change->added_pin : NONE;
    show_simulation(ui);
}

void simulate_more(Ui *ui)
{
    shift(ui, 1);
}

void simulate_fewer(Ui *ui)
{
    shift(ui, -1);
}

void simulate_algorithm(Ui *ui)
{
    WhatIf *change = what_if(ui);
    const Algorithm *now = change->algorithm ? change->algorithm : ui->session.report->fleet->algorithm;
    change->algorithm = &ALGORITHMS[now ? (now - ALGORITHMS + 1) % ALGORITHM_COUNT : 0];
    show_simulation(ui);
}

void simulate_balance(Ui *ui)
{
    WhatIf *change = what_if(ui);
    const bool was_last = change->balance && change->load + 1 == LOAD_COUNT;
    change->load = change->balance && !was_last ? change->load + 1 : LOAD_APPS;
    change->balance = !was_last;
    show_simulation(ui);
}

bool on_map_page(Ui *ui)
{
    return page_of(ui) == &SHARDS_PAGE || page_of(ui) == &SIMULATION_PAGE;
}

void next_measure(Ui *ui)
{
    Load *load = on_simulation(ui) ? &what_if(ui)->load : &ui->session.map.load;
    *load = (*load + 1) % LOAD_COUNT;
    ui_rebuild(ui);
}

void simulate_new_cluster(Ui *ui)
{
    const Fleet *fleet = ui->session.report->fleet;
    const Simulation *simulation = simulation_of(open_page_view(ui_page(ui)));
    WhatIf *change = what_if(ui);
    if (change->added_apps == NONE) {
        change->added_apps = (int)MAX(1, fleet->apps->len / MAX(1, fleet->clusters->len));
    } else if (change->added_pin == NONE && simulation) {
        const ShardLoad *lightest = simulation->shards->pdata[0];
        EACH (const ShardLoad, shard, simulation->shards)
            lightest =
                shard->shard < simulation->change.replicas && shard->load < lightest->load ? shard : lightest;
        change->added_pin = lightest->shard;
    } else {
        change->added_apps = change->added_pin = NONE;
    }
    show_simulation(ui);
}

void simulate_loss(Ui *ui)
{
    const bool cluster = open_page_row_kind(ui_page(ui)) == ROW_CLUSTER;
    const char *id = row_place(ui).subject;
    if (!cluster && !snapshot_get_named(ui_snapshot(ui), KIND_POD, id)) {
        ui_say(ui, ROLE_DIM, "That shard has no pod yet.");
        return;
    }
    WhatIf *change = what_if(ui);
    const char **lost = cluster ? &change->removed : &change->failed_pod;
    *lost = text_is(*lost, id) ? NULL : arena_strdup(ui->session.simulation_arena, id);
    open_page_move(ui_page(ui), 0);
    show_simulation(ui);
}

// A name that no file has, so that an earlier plan and its way back are never replaced.
static const char *new_plan_name(Arena *arena)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stem = g_date_time_format(now, "argotop-plan-%Y%m%d-%H%M%S");
    const char *name = arena_printf(arena, "%s.sh", stem);
    for (int copy = 2; g_file_test(name, G_FILE_TEST_EXISTS); copy++)
        name = arena_printf(arena, "%s-%d.sh", stem, copy);
    return name;
}

// The file gets its name only once it is whole: half a plan would pin clusters to pods that never come.
static void save_plan(Ui *ui, const char *plan)
{
    g_autoptr(Arena) scratch = arena_new(0);
    g_autoptr(GError) error = NULL;
    const char *name = new_plan_name(scratch);
    if (g_file_set_contents(name, plan, -1, &error)) {
        ui_say(ui, ROLE_PLAIN, "Saved as ./%s; c copies it.", name);
        return;
    }
    // GLib names its temporary file first, and the cause last.
    const char *cause = g_strrstr(error->message, ": ");
    ui_say(ui, ROLE_WARNING, "It cannot be saved as ./%s: %s; c copies it.", name,
           cause ? cause + 2 : error->message);
}

void write_plan_file(Ui *ui)
{
    const View *view = open_page_view(ui_page(ui));
    if (!simulation_of(view)) {
        ui_say(ui, ROLE_WARNING, "No plan was saved: %s.", view->error);
        return;
    }
    Session *session = &ui->session;
    session->simulation.written_plan =
        arena_strdup(session->simulation_arena, plan_text(view->arena, simulation_of(view)));
    if (!ui_stage(ui) && !on_replay(ui))
        save_plan(ui, session->simulation.written_plan);
    if (page_of(ui) == &PLAN_PAGE)
        ui_rebuild(ui);
    else
        ui_open(ui, (Place){.page = &PLAN_PAGE, .choices = &session->simulation});
}
