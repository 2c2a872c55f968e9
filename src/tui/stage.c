// The presenter's keys, which only the demo has.
#include "tui/keys.h"

// Whoever has used a key this lately is exploring, and is not taken elsewhere.
constexpr int EXPLORING_SECONDS = 15;

bool on_demo(Ui *ui)
{
    return !on_roster(ui) && ui_stage(ui) &&
           ui_stage(ui)->state(installation_backend(ui->session.installation)).step_count;
}

bool on_demo_simulation(Ui *ui)
{
    return ui_stage(ui) && simulation_of(open_page_view(ui_page(ui)));
}

void demo_follow(Ui *ui)
{
    Session *session = &ui->session;
    const StageState stage =
        ui_stage(ui) ? ui_stage(ui)->state(installation_backend(session->installation)) : (StageState){};
    if (stage.step == session->shown_step)
        return;
    session->shown_step = stage.step;
    const bool asked_for = !ui->steered_at, busy = ui->prompt || session->asked || on_roster(ui);
    if (busy || (!asked_for && (session->opened->len || ev_time() - ui->steered_at < EXPLORING_SECONDS)))
        return;
    const char *group = is_grouping(stage.group) ? stage.group : NULL;
    if (text_is(stage.pane, APPS_PAGE.name) && !text_is(group, session->groups.by))
        ui_group_apps(ui, group);
    for (int pane = 0; pane < PANE_COUNT; pane++)
        if (text_is(PANES[pane]->name, stage.pane) && (pane != session->pane || session->opened->len))
            ui_show_pane(ui, pane);
}

void demo_step(Ui *ui)
{
    ui->steered_at = 0;
    ui_stage(ui)->step(installation_backend(ui->session.installation));
}

static void apply(Ui *ui, bool scale_only)
{
    const View *view = open_page_view(ui_page(ui));
    const WhatIf *change = &simulation_of(view)->change;
    StagePin *pins = ARENA_NEW(view->arena, StagePin, simulation_of(view)->repinned);
    size_t pin_count = 0;
    EACH (const Move, move, simulation_of(view)->moves)
        if (move->repinned)
            pins[pin_count++] = (StagePin){.server = move->cluster->server, .shard = move->pin};
    const StageChange stage = {.replicas = change->replicas,
                               .algorithm = change->algorithm->name,
                               .scale_only = scale_only,
                               .pins = pins,
                               .pin_count = pin_count,
                               .add_cluster = change->added_apps != NONE,
                               .added_apps = change->added_apps,
                               .remove_server = change->removed,
                               .fail_pod = change->failed_pod};
    ui_stage(ui)->apply(installation_backend(ui->session.installation), &stage);
    ui_show_pane(ui, PANE_SHARDS);
    ui_say(ui, ROLE_SIMULATED,
           scale_only ? "The demo ran a bare kubectl scale." : "The demo is carrying the plan out.");
}

void demo_apply(Ui *ui)
{
    apply(ui, false);
}

void demo_scale(Ui *ui)
{
    apply(ui, true);
}
