// The presenter's keys, which only the demo has.
#include "tui/keys.h"

bool on_demo(Ui *ui)
{
    return ui_stage(ui) && ui_stage(ui)->state(collector_backend(ui->session.collector)).step_count;
}

bool on_demo_simulation(Ui *ui)
{
    return ui_stage(ui) && open_page_view(ui_page(ui))->simulation;
}

void demo_step(Ui *ui)
{
    ui_stage(ui)->step(collector_backend(ui->session.collector));
}

static void apply(Ui *ui, bool scale_only)
{
    const View *view = open_page_view(ui_page(ui));
    const WhatIf *change = &view->simulation->change;
    StagePin *pins = ARENA_NEW(view->arena, StagePin, view->simulation->repinned);
    size_t pin_count = 0;
    EACH (const Move, move, view->simulation->moves)
        if (move->repinned)
            pins[pin_count++] = (StagePin){move->cluster->server, move->pin};
    const StageChange stage = {
        change->replicas,  change->algorithm->name,    scale_only,         pins,
        pin_count,         change->added_apps != NONE, change->added_apps, change->removed,
        change->failed_pod};
    ui_stage(ui)->apply(collector_backend(ui->session.collector), &stage);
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
