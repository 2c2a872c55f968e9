// The dashboard's loop: when to analyse the model again, and when to paint.
#include "tui/keys.h"
#include "tui/ui.h"

// Analysing takes at most a tenth of the time, and a change is still on the screen within a second.
enum { PACE_FACTOR = 9, IDLE_ANALYSIS_SECONDS = 10 };
static const double SHORTEST_PACE = 0.05, LONGEST_PACE = 0.7;

static bool has_work(const Ui *ui)
{
    return ui->session.next_report.arena || !content_is_complete(ui_page(ui)->shown);
}

static bool has_news(const Ui *ui)
{
    return ui_model(ui)->changed & (ui->session.paused ? KIND(BATCH) | KIND(DETAIL) : ~0U);
}

// One slice in each turn of the loop, so that a key waits for one at most.
static void on_work(struct ev_loop *loop, ev_timer *timer, int events UNUSED)
{
    Ui *ui = timer->data;
    OpenPage *page = ui_page(ui);
    if (!content_is_complete(page->shown)) {
        ui->dirty |= open_page_work(page, deadline_of_slice());
        return;
    }
    const double started_at = ev_time(), cost = ui->session.next_report.arena ? ui->renewal_cost : 0;
    if (ui_renew(ui, deadline_of_slice()))
        ui->renewed_at = ev_now(loop);
    ui->renewal_cost = cost + ev_time() - started_at;
}

static void before_wait(struct ev_loop *loop, ev_prepare *watcher, int events UNUSED)
{
    Ui *ui = watcher->data;
    screen_update(ui);
    if (!has_work(ui) && (ev_is_active(&ui->work) || !has_news(ui)))
        return;
    ev_timer_stop(loop, &ui->work);
    const double pace = CLAMP(PACE_FACTOR * ui->renewal_cost, SHORTEST_PACE, LONGEST_PACE);
    ev_timer_set(&ui->work, has_work(ui) ? 0 : fmin(pace, ui->renewed_at + pace - ev_now(loop)), 0);
    ev_timer_start(loop, &ui->work);
}

// Ages move on, and so do the doctor's rules, even when nothing is heard from the cluster.
static void on_tick(struct ev_loop *loop, ev_timer *timer, int events UNUSED)
{
    Ui *ui = timer->data;
    ui->dirty = true;
    if (fabs(ev_now(loop) - ui->renewed_at) > IDLE_ANALYSIS_SECONDS && !ui->session.paused)
        ui_model(ui)->changed |= KIND(APP);
}

static void start_watchers(Ui *ui)
{
    ev_prepare_init(&ui->before_wait, before_wait);
    ev_timer_init(&ui->tick, on_tick, 1, 1);
    ev_timer_init(&ui->work, on_work, 0, 0);
    ui->before_wait.data = ui->tick.data = ui->work.data = ui;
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

int dashboard_run(const DashboardOptions *options, GError **error)
{
    Ui ui = {options, .typed = g_string_new(NULL)};
    ui.terminal = terminal_new(input_handle, &ui, options->ascii);
    // Whatever can be wrong with the files is said before the screen is taken over.
    if (dashboard_keys_page(options, error) && choose_theme(&ui, error) &&
        ui_connect(&ui, options->destination, error) && terminal_start(ui.terminal, error)) {
        if (!theme_apply(&ui.theme))
            ui_say(&ui, ROLE_WARNING, "That theme needs 256 colours, so the default one is used.");
        start_watchers(&ui);
        ev_run(EV_DEFAULT, 0);
    }
    ev_prepare_stop(EV_DEFAULT, &ui.before_wait);
    ev_timer_stop(EV_DEFAULT, &ui.tick);
    ev_timer_stop(EV_DEFAULT, &ui.work);
    ui_disconnect(&ui);
    g_string_free(ui.typed, TRUE);
    g_free(ui.message);
    return terminal_free(ui.terminal);
}
