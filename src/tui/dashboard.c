// The dashboard's life: starting, painting before the loop waits, and ending.
#include "analysis/sharding/ring.h"
#include "tui/keys.h"
#include "tui/ui.h"

constexpr double FRAME_SECONDS = 0.04;

// A long filter, sort or text gets one slice in each turn of the loop, so that a key waits for one at most.
static void on_work(struct ev_loop *, ev_timer *timer, int)
{
    Ui *ui = timer->data;
    ui->dirty |= open_page_work(ui_page(ui), deadline_of_slice());
    input_catch_up(ui);
}

// The first simulation would otherwise take a moment, to hash a ring for every shard.
static bool prepare_simulator(const Ui *ui)
{
    constexpr int MOST_PREPARED = 128;
    return ring_prepare(CLAMP(ui->session.report->fleet->replicas, 0, MOST_PREPARED), 0);
}

static void before_wait(struct ev_loop *loop, ev_prepare *watcher, int)
{
    Ui *ui = watcher->data;
    if (ui->roster_changed && on_roster(ui))
        ui_rebuild(ui);
    ui->roster_changed = false;
    ui->dirty |= on_replay(ui) && player_state(installation_player(ui->session.installation)).playing;
    demo_follow(ui);
    screen_update(ui);
    if (motion_is_under_way(ui->session.motion, ev_time()) && !ev_is_active(&ui->frame)) {
        ev_timer_set(&ui->frame, FRAME_SECONDS, 0);
        ev_timer_start(loop, &ui->frame);
    }
    if (!open_page_is_complete(ui_page(ui)) || ui->held.length || !prepare_simulator(ui))
        ev_timer_start(loop, &ui->work);
}

// Ages move on, and so do blocks on their way.
static void on_tick(struct ev_loop *, ev_timer *timer, int)
{
    Ui *ui = timer->data;
    ui->dirty = true;
}

static void start_watchers(Ui *ui)
{
    ev_prepare_init(&ui->before_wait, before_wait);
    ev_timer_init(&ui->tick, on_tick, 1, 1);
    ev_timer_init(&ui->work, on_work, 0, 0);
    ev_timer_init(&ui->frame, on_tick, 0, 0);
    ui->before_wait.data = ui->tick.data = ui->frame.data = ui->work.data = ui;
    ev_prepare_start(EV_DEFAULT, &ui->before_wait);
    ev_timer_start(EV_DEFAULT, &ui->tick);
}

const Page *dashboard_keys_page(const DashboardOptions *options, GError **error)
{
    if (keys_configure(options->keys, error))
        return &KEYS_PAGE;
    g_prefix_error(error, "%s: ", options->config_path);
    return NULL;
}

static bool choose_theme(Ui *ui, GError **error)
{
    const DashboardOptions *options = ui->options;
    const char *chosen = text_or(options->theme, options->config_theme);
    if (theme_load(&ui->theme,
                   chosen                                ? chosen
                   : text_is_empty(g_getenv("NO_COLOR")) ? "default"
                                                         : "monochrome",
                   error))
        return true;
    if (!options->theme && options->config_theme)
        g_prefix_error(error, "%s: line %d: ", options->config_path, options->config_theme_line);
    return false;
}

static bool go_to_start(Ui *ui, GError **error)
{
    Player *player = installation_player(ui->session.installation);
    if (!player || !ui->options->at)
        return true;
    if (!player_go_to_text(player, ui->options->at, error))
        return false;
    ui_take_report(ui, installation_report(ui->session.installation));
    return true;
}

int dashboard_run(const DashboardOptions *options, GError **error)
{
    Ui ui = {.options = options, .typed = g_string_new(NULL)};
    ui.terminal = terminal_new(input_handle, &ui, options->ascii);
    // Whatever can be wrong with the files is said before the screen is taken over.
    if (dashboard_keys_page(options, error) && choose_theme(&ui, error) &&
        (options->contexts ? ui_open_roster(&ui, options->contexts, error)
                           : ui_connect(&ui, options->installation, error)) &&
        go_to_start(&ui, error) && terminal_start(ui.terminal, error)) {
        if (!theme_apply(&ui.theme))
            ui_say(&ui, ROLE_WARNING, "That theme needs 256 colours, so the default one is used.");
        start_watchers(&ui);
        ev_run(EV_DEFAULT, 0);
    }
    g_queue_clear_full(&ui.held, g_free);
    ev_prepare_stop(EV_DEFAULT, &ui.before_wait);
    ev_timer_stop(EV_DEFAULT, &ui.tick);
    ev_timer_stop(EV_DEFAULT, &ui.work);
    ev_timer_stop(EV_DEFAULT, &ui.frame);
    ui_disconnect(&ui);
    roster_close(ui.roster);
    g_string_free(ui.typed, TRUE);
    g_free(ui.message);
    return terminal_free(ui.terminal);
}
