// The keys of a replay, and the line that says where it stands.
#include "tui/canvas.h"
#include "tui/keys.h"
#include "view/pages/timeline.h"

constexpr int LEAP_SECONDS = 10 * MINUTE;
constexpr int NARROWEST_TRACK = 10;

static Player *player_of(const Ui *ui)
{
    return installation_player(ui->session.installation);
}

bool on_replay(Ui *ui)
{
    return player_of(ui);
}

static void say_unless(Ui *ui, bool moved, const char *text)
{
    if (!moved)
        ui_say(ui, ROLE_DIM, "%s", text);
}

void step_forward(Ui *ui)
{
    say_unless(ui, player_step(player_of(ui), 1), "This is the last moment.");
}

void step_back(Ui *ui)
{
    say_unless(ui, player_step(player_of(ui), -1), "This is the first moment.");
}

void next_event(Ui *ui)
{
    say_unless(ui, player_step_to_landmark(player_of(ui), 1), "Nothing happened after this.");
}

void previous_event(Ui *ui)
{
    say_unless(ui, player_step_to_landmark(player_of(ui), -1), "Nothing happened before this.");
}

void leap_forward(Ui *ui)
{
    player_go_to(player_of(ui), player_state(player_of(ui)).at + LEAP_SECONDS);
}

void leap_back(Ui *ui)
{
    player_go_to(player_of(ui), player_state(player_of(ui)).at - LEAP_SECONDS);
}

void toggle_playing(Ui *ui)
{
    player_toggle(player_of(ui));
}

void change_speed(Ui *ui)
{
    player_change_speed(player_of(ui));
}

static void paint_track(Pen *pen, Arena *arena, Player *player, int width)
{
    const GArray *landmarks = player_landmarks(player);
    const PlayerState state = player_state(player);
    const double step = fmax(state.to - state.from, 1) / width;
    Gravity *gravest = ARENA_NEW(arena, Gravity, width);
    bool *marked = ARENA_NEW(arena, bool, width);
    for (guint i = 0; i < landmarks->len; i++) {
        const Landmark *landmark = &g_array_index(landmarks, Landmark, i);
        const int column = CLAMP(whole(floor((landmark->at - state.from) / step)), 0, width - 1);
        marked[column] |= landmark->at >= state.from;
        gravest[column] =
            MAX(gravest[column], landmark->at >= state.from ? landmark->gravity : GRAVITY_PLAIN);
    }
    for (int column = 0; column < width; column++) {
        const double from = state.from + column * step;
        if (column == CLAMP(whole(floor((state.at - state.from) / step)), 0, width - 1))
            pen_put(pen, ROLE_ACCENT, "●");
        else if (!player_covers(player, from, from + step))
            pen_put(pen, ROLE_DIM, " ");
        else if (gravest[column] >= GRAVITY_WARNING)
            pen_put(pen, gravest[column] == GRAVITY_WARNING ? ROLE_WARNING : ROLE_BAD,
                    gravest[column] == GRAVITY_WARNING ? "▲" : "✖");
        else if (marked[column])
            pen_put(pen, ROLE_PLAIN, "┴");
        else
            pen_put(pen, ROLE_BORDER, from < state.landmarks_from ? "." : "─");
    }
}

void replay_paint(Ui *ui, const View *view, int y)
{
    const PlayerState state = player_state(player_of(ui));
    Arena *arena = view->arena;
    const char *span = arena_printf(arena, " %s to %s", format_clock(arena, state.from, state.at),
                                    format_clock(arena, state.to, state.at));
    Pen pen = {.x = 1, .y = y, .end = view->width - 1};
    pen_put(&pen, ROLE_TITLE, g_strdelimit(arena_strdup(arena, format_time(arena, state.at)), "T", ' '));
    pen_put(&pen, ROLE_ACCENT, state.playing ? arena_printf(arena, " ▶ %.0fx ", state.speed) : " ");
    const int room = pen.end - pen.x - text_width(span);
    if (room >= NARROWEST_TRACK)
        paint_track(&pen, arena, player_of(ui), room);
    pen_put(&pen, ROLE_DIM, span);
}

// The report is then of another moment, which must not speak for this one.
static bool has_no_moment(Ui *ui)
{
    return on_replay(ui) &&
           (player_state(player_of(ui)).error || !isnan(player_state(player_of(ui)).gap_from));
}

bool write_replay_trouble(Ui *ui, Doc *doc)
{
    if (!has_no_moment(ui))
        return false;
    const PlayerState state = player_state(player_of(ui));
    if (state.error)
        doc_add(doc, ROLE_BAD, "%s%s", role_mark(ROLE_BAD), state.error);
    else
        doc_add(doc, ROLE_BAD, "%sa gap: nothing was recorded from %s to %s", role_mark(ROLE_BAD),
                format_clock(doc->arena, state.gap_from, state.at),
                format_clock(doc->arena, state.gap_to, state.at));
    return true;
}

bool paint_replay_trouble(Ui *ui, const View *view, Rect room)
{
    if (!has_no_moment(ui) || view->place.choices == &ui->session.help)
        return false;
    Doc *doc = doc_new(view->arena);
    doc_line(doc, ROLE_PLAIN, "Nothing is known of this moment.");
    canvas_doc(frame_inside(room), doc, 0, NULL);
    return true;
}
