// What each key does. The help, the status bar's hints and the config file's names all come from here.
#pragma once

#include "tui/ui.h"

typedef void KeyAction(Ui *ui);
typedef bool KeyScope(Ui *ui);

// The order of the help.
typedef enum {
    GROUP_BROWSING,
    GROUP_APPS,
    GROUP_SIMULATOR,
    GROUP_TEXT,
    GROUP_REPLAY,
    GROUP_PROGRAM,
    GROUP_DEMO,
    GROUP_COUNT
} KeyGroup;

typedef struct {
    const char *name; // in the config file
    const char *keys; // the default ones, by name
    const char *help;
    KeyAction *run;
    KeyScope *applies; // NULL for everywhere
    const char *hint;  // in the status bar
    bool with_next;    // the hint is for the next binding too
    bool writes;
    bool ignores_rows; // it need not wait for a filter or a sort to finish
    KeyGroup group;
} Binding;

// Ends with a NULL name.
extern const Binding BINDINGS[];
extern const Page KEYS_PAGE;

// `bindings` is the config file's map from names to keys, or NULL.
bool keys_configure(const cJSON *bindings, GError **error);
void keys_press(Ui *ui, int key);
// A key that is typed ahead means the rows that a filter, a sort or a simulation is about to give.
bool keys_must_wait(Ui *ui, int key);
bool binding_is_offered(Ui *ui, const Binding *binding);
const Binding *binding_for(KeyAction *action);
const char *binding_first_key(Arena *arena, const Binding *binding);
const char *binding_key_names(Arena *arena, const Binding *binding);

KeyScope can_go_back, on_sortable, on_map_page, on_row, on_table, on_apps, on_app, on_comparable, on_search,
    on_scalable, on_sharding, on_removable, on_simulation, on_demo, on_demo_simulation, on_running_batch,
    on_resource, on_apps_pane, on_roster, in_installation, on_logs, on_logged;
KeyAction show_help, quit, suspend, go_back, open_row, next_pane, previous_pane, move_down, move_up,
    page_down, page_up, move_top, move_bottom, next_panel, previous_panel, start_filter, start_command,
    find_next, find_previous, sort_next, sort_previous, sort_reverse, toggle_mark, mark_all, copy_row, reload,
    toggle_pause, show_sources, show_errors, show_requests, show_diff, show_tree;
KeyAction refresh_apps, hard_refresh_apps, sync_apps, terminate_apps, stop_requests, sync_resources,
    ask_for_revision, roll_back_apps, approve_apps, toggle_autosync, copy_address, group_apps, show_appsets;
void sync_to_revision(Ui *ui, const char *revision);
KeyAction simulate_more, simulate_fewer, simulate_algorithm, simulate_new_cluster, simulate_loss,
    simulate_balance, next_measure, write_plan_file, demo_step, demo_apply, demo_scale;
KeyAction show_roster, enter_installation, show_events, show_logs, toggle_previous_run, toggle_all_pods,
    choose_container, show_cluster_scalers;
void show_own_log(Ui *ui, const char *pod);

// The key of the one app that the page or the row is about, or NULL.
const char *single_app(Ui *ui);
// That page, about that app, and about the resource under the cursor.
Place place_about_app(Ui *ui, const Page *target);
// Unless such a page is open already.
void ui_open_about_app(Ui *ui, Place place);

KeyScope on_replay, on_recallable;
KeyAction step_forward, step_back, next_event, previous_event, leap_forward, leap_back, toggle_playing,
    change_speed, show_own_timeline;
bool save_recording(Ui *ui, Arena *arena, const char *path, GError **error);
