// The dashboard's state, shared by the files that draw it and those that answer keys.
#pragma once

#include "engine/player.h"
#include "engine/recording.h"
#include "engine/roster.h"
#include "tui/dashboard.h"
#include "tui/open_page.h"
#include "tui/terminal.h"
#include "tui/theme.h"
#include "view/pages/groups.h"
#include "view/pages/logs.h"
#include "view/pages/pages.h"

typedef enum { PROMPT_NONE, PROMPT_FILTER, PROMPT_COMMAND } Prompt;

// The top line is on every page, and a sync should find its windows read.
constexpr KindSet KINDS_DASHBOARD = KINDS_DOCTOR | KINDS_SYNC;

constexpr int MOST_BINDINGS = 96;

// The help's `choices`: which keys apply to the page that it was opened from.
typedef struct {
    bool applies[MOST_BINDINGS];
} HelpChoices;

// What belongs to one context and namespace, and goes with it.
typedef struct {
    Installation *installation;
    bool borrowed;            // from the roster
    const Report *report;     // that the screen is made from
    Subscription *page_needs; // of the page on top
    OpenPage *panes[PANE_COUNT];
    int pane;
    GPtrArray *opened;       // the pages above the pane
    GHashTable *marks;       // the ids of marked rows
    Arena *simulation_arena; // of the texts in its choices
    SimulationChoices simulation;
    HpaChoices hpa;
    MapChoices map;
    GroupChoices groups; // its `by` is NULL while the apps are not grouped
    LogChoices logs;
    HelpChoices help;
    Motion *motion; // of whichever map is shown
    int shown_step; // of the demo
    bool paused;
    char *asked; // the key of the batch whose question is on the screen
    BatchState asked_state;
    char *dismissed; // the key of the newest batch whose end the user has seen
    int question_top;
} Session;

typedef struct {
    const DashboardOptions *options;
    Terminal *terminal;
    Theme theme;
    Session session;
    Roster *roster; // NULL while there is one installation only
    bool roster_changed;

    Prompt prompt;
    double yes_at;     // when y was last pressed
    double steered_at; // of the last input; 0 if that asked for the demo's next step
    GQueue held;       // the Inputs that wait for the page to be complete, oldest first
    GString *typed;
    char *message;
    Role message_role;
    int tab_ends[PANE_COUNT + 1]; // where each pane's name ends in the top bar, after where the first starts

    ev_prepare before_wait;
    ev_timer tick, work, frame;
    bool dirty;
} Ui;

const Snapshot *ui_snapshot(const Ui *ui);
OpenPage *ui_page(const Ui *ui);
// Makes the top page again from the present report.
void ui_rebuild(Ui *ui);
// The same from another.
void ui_take_report(Ui *ui, const Report *report);
void ui_open(Ui *ui, Place place);
void ui_back(Ui *ui);
void ui_show_pane(Ui *ui, int pane);
// NULL shows them one by one.
void ui_group_apps(Ui *ui, const char *by);
void ui_copy(Ui *ui, const char *text);
void ui_say(Ui *ui, Role role, const char *format, ...) G_GNUC_PRINTF(3, 4);
// On failure the old session stays.
bool ui_connect(Ui *ui, InstallationOptions options, GError **error);
void ui_adopt(Ui *ui, Installation *installation, bool borrowed);
void ui_disconnect(Ui *ui);
InstallationOptions ui_lend_terminal(const Ui *ui, InstallationOptions options);
// Opens those contexts in place of any others, and shows their list. On failure all stays as it is.
bool ui_open_roster(Ui *ui, const GPtrArray *globs, GError **error);
// Enters the roster's installation in that context; false if it has none.
bool ui_enter_context(Ui *ui, const char *context);
const StageOps *ui_stage(const Ui *ui);
// The user's requests as they are now, which may be newer than the report. They last until the next call.
const GPtrArray *ui_batches(const Ui *ui);
// The one whose question is on the screen, or NULL.
const Batch *ui_asked_batch(const Ui *ui);
// Picks the question to show, if a batch waits for a yes or a no.
void ui_choose_question(Ui *ui);

// Goes to the pane of the demo's step, once for each step.
void demo_follow(Ui *ui);

// Paints, if anything has changed.
void screen_update(Ui *ui);
void replay_paint(Ui *ui, const View *view, int y);
// Instead of the headline, where a replay has nothing to show. False, and nothing written, elsewhere.
bool write_replay_trouble(Ui *ui, Doc *doc);
// The same, instead of the page.
bool paint_replay_trouble(Ui *ui, const View *view, Rect room);
void top_bar_paint(Ui *ui, const View *view);
void input_handle(void *ui, const Input *input);
// Acts on the inputs that were held, as far as the page is ready for them.
void input_catch_up(Ui *ui);
void command_run(Ui *ui, const char *line);
