// A backend that reads nothing, and whose clock is the place in a recording.
#include "analysis/timeline/timeline.h"
#include "collect/recording/recording.h"
#include "engine/parts.h"
#include "util/text.h"
#include "util/units.h"

static const double SPEEDS[] = {1, 10, 60, 600}, FRAME_SECONDS = 0.1;
constexpr int FRAMES_BETWEEN_REFRESHES = 20;

struct Player {
    Backend backend;
    struct ev_loop *loop;
    Replay *replay;
    const Snapshot *snapshot;
    double at, snapshot_for; // where it stands, and where it stood when `snapshot` was read
    char *error;
    size_t speed;
    bool playing;
    unsigned frames;
    ev_timer frame;
    GArray *landmarks;
    double landmarks_from, landmarks_to; // between these, none is missing
};

static Stretch stretch_at(const Player *player, guint index)
{
    return g_array_index(replay_stretches(player->replay), Stretch, index);
}

PlayerState player_state(const Player *player)
{
    const guint count = replay_stretches(player->replay)->len;
    PlayerState state = {.from = stretch_at(player, 0).from,
                         .to = stretch_at(player, count - 1).to,
                         .at = player->at,
                         .landmarks_from = player->landmarks_from,
                         .gap_from = NAN,
                         .gap_to = NAN,
                         .speed = SPEEDS[player->speed],
                         .playing = player->playing,
                         .error = player->error};
    for (guint i = 1; i < count; i++) {
        if (stretch_at(player, i - 1).to < state.at && state.at < stretch_at(player, i).from) {
            state.gap_from = stretch_at(player, i - 1).to;
            state.gap_to = stretch_at(player, i).from;
        }
    }
    return state;
}

bool player_covers(const Player *player, double from, double to)
{
    for (guint i = 0; i < replay_stretches(player->replay)->len; i++)
        if (stretch_at(player, i).from <= to && stretch_at(player, i).to >= from)
            return true;
    return false;
}

// It is read when it is asked for, so that keys which come fast cost one jump between them.
const Snapshot *player_snapshot(Player *player)
{
    g_autoptr(GError) error = NULL;
    if (player->at == player->snapshot_for)
        return player->snapshot;
    const Snapshot *snapshot = replay_at(player->replay, player->snapshot_for = player->at, &error);
    g_free(player->error);
    player->error = error ? g_strdup(error->message) : NULL;
    if (snapshot) {
        snapshot_unref(player->snapshot);
        player->snapshot = snapshot;
    }
    return player->snapshot;
}

void player_go_to(Player *player, double time)
{
    const PlayerState state = player_state(player);
    player->at = CLAMP(time, state.from, state.to);
}

static double parse_moment(const char *text, double end)
{
    g_autoptr(Arena) scratch = arena_new(128);
    if (*text == '-')
        return end - parse_seconds(text + 1);
    if (!g_regex_match_simple("^[0-2]?[0-9]:[0-5][0-9](:[0-5][0-9])?$", text, 0, 0))
        return parse_time(text);
    const double time = parse_time(arena_printf(scratch, "%.11s%s%sZ", format_time(scratch, end), text,
                                                strchr(text, ':') == strrchr(text, ':') ? ":00" : ""));
    return time > end ? time - DAY : time;
}

// Times are shown to the second, so a whole second means the last moment in it: what is said to have happened
// in that second has happened by then.
bool player_go_to_text(Player *player, const char *text, GError **error)
{
    g_autoptr(Arena) scratch = arena_new(128);
    const PlayerState state = player_state(player);
    const double time = parse_moment(text, state.to);
    if (isnan(time))
        return fail(
            error, "\"%s\" is no time; write 2027-01-02T03:07:00Z, 03:07 in UTC, or -10m from the end", text);
    if (time < floor(state.from) || time > state.to)
        return fail(error, "the recording goes from %s to %s", format_time(scratch, state.from),
                    format_time(scratch, state.to));
    player_go_to(player, fmax(time, time == floor(time) ? replay_previous(player->replay, time + 1) : NAN));
    return true;
}

static bool go_if_known(Player *player, double time)
{
    player->playing = false;
    if (!isnan(time))
        player_go_to(player, time);
    return !isnan(time);
}

bool player_step(Player *player, int direction)
{
    return go_if_known(player, direction > 0 ? replay_next(player->replay, player->at)
                                             : replay_previous(player->replay, player->at));
}

static int by_time(const void *a, const void *b)
{
    return compare_numbers(((const Landmark *)a)->at, ((const Landmark *)b)->at);
}

// Those from `from` on. The same one may come twice, which does no harm.
static void add_landmarks(Player *player, const Snapshot *snapshot, double from)
{
    EACH (const Happening, entry, snapshot_list(snapshot, KIND_HAPPENING)) {
        const Landmark begin = {.at = entry->noted_at, .gravity = entry->gravity},
                       end = {.at = entry->ended_at, .gravity = GRAVITY_GOOD};
        if (begin.at >= from && !text_is(entry->id, DROPPED_ID))
            g_array_append_val(player->landmarks, begin);
        if (end.at >= from && entry->kind == HAPPENED_FINDING && !entry->cut_short)
            g_array_append_val(player->landmarks, end);
    }
    g_array_sort(player->landmarks, by_time);
}

// What a writer has added since is taken in when the player gets there.
const GArray *player_landmarks(Player *player)
{
    const Snapshot *snapshot = player->snapshot;
    if (snapshot->taken_at > player->landmarks_to) {
        const double dropped = timeline_dropped_until(snapshot);
        add_landmarks(player, snapshot, player->landmarks_to);
        player->landmarks_from = dropped >= player->landmarks_to ? dropped : player->landmarks_from;
        player->landmarks_to = snapshot->taken_at;
    }
    return player->landmarks;
}

// What a timeline has dropped is in that of an earlier moment. False if there is no more to be had.
static bool look_back(Player *player)
{
    const double from = player->landmarks_from, time = replay_next(player->replay, from);
    const Snapshot *snapshot =
        from >= player_state(player).from && !isnan(time) ? replay_at(player->replay, time, NULL) : NULL;
    if (!snapshot)
        return false;
    const double dropped = fmax(timeline_dropped_until(snapshot), -INFINITY);
    add_landmarks(player, snapshot, dropped);
    snapshot_unref(snapshot);
    player->landmarks_from = fmin(from, dropped);
    return dropped < from;
}

// The moment that first has the nearest one on its timeline, which is the one after it; or NAN.
static double find_landmark(Player *player, int direction)
{
    const GArray *landmarks = player_landmarks(player);
    for (guint i = 0; i < landmarks->len; i++) {
        const double at = g_array_index(landmarks, Landmark, direction > 0 ? i : landmarks->len - 1 - i).at;
        const double time = (at - player->at) * direction > -MINUTE ? replay_next(player->replay, at) : NAN;
        if ((time - player->at) * direction > 0)
            return time;
    }
    return NAN;
}

bool player_step_to_landmark(Player *player, int direction)
{
    double time = find_landmark(player, direction);
    while (!((direction > 0 ? player->at : time) > player->landmarks_from) && look_back(player))
        time = find_landmark(player, direction);
    return go_if_known(player, time);
}

void player_toggle(Player *player)
{
    player->playing ^= true;
}

void player_change_speed(Player *player)
{
    player->speed = (player->speed + player->playing) % G_N_ELEMENTS(SPEEDS);
    player->playing = true;
}

// At the end it waits for what a writer adds. A gap is passed in one step, after a look at it.
static void on_frame(struct ev_loop *, ev_timer *timer, int)
{
    Player *player = timer->data;
    const bool refreshes = ++player->frames % FRAMES_BETWEEN_REFRESHES == 0;
    if (refreshes && replay_refresh(player->replay, NULL))
        player_go_to(player, player->at);
    const PlayerState state = player_state(player);
    if (player->playing && (isnan(state.gap_to) || refreshes))
        player_go_to(player, isnan(state.gap_to) ? state.at + state.speed * FRAME_SECONDS : state.gap_to);
}

static Handle never_fire(Backend *, double, void (*)(void *context), void *)
{
    return 0;
}

static void cancel_nothing(Backend *, Handle)
{
}

static double player_now(const Backend *backend)
{
    return ((const Player *)backend)->at;
}

static void player_close(Backend *backend)
{
    Player *player = (Player *)backend;
    ev_timer_stop(player->loop, &player->frame);
    snapshot_unref(player->snapshot);
    replay_close(player->replay);
    g_array_unref(player->landmarks);
    g_free((char *)backend->context);
    g_free(player->error);
    g_free(player);
}

// A collector acts only when a timer fires, so it never asks for anything.
static const BackendOps PLAYER_OPS = {
    .after = never_fire, .cancel = cancel_nothing, .now = player_now, .close = player_close};

// Damage at the end must not lock the rest away. It spoils the frames after it, up to the next keyframe.
static const Snapshot *last_sound_moment(Replay *replay, GError **error)
{
    const Snapshot *snapshot = replay_at(replay, INFINITY, NULL);
    const GArray *stretches = replay_stretches(replay);
    const double from = g_array_index(stretches, Stretch, 0).from,
                 to = g_array_index(stretches, Stretch, stretches->len - 1).to;
    for (gint64 back = MINUTE; !snapshot && to - (double)back > from; back *= 2)
        snapshot = replay_at(replay, to - (double)back, NULL);
    return snapshot ? snapshot : replay_at(replay, from, error);
}

Backend *player_open(struct ev_loop *loop, const char *path, GError **error)
{
    Replay *replay = replay_open(path, error);
    const Snapshot *last = replay ? last_sound_moment(replay, error) : NULL;
    if (!last) {
        replay_close(replay);
        return NULL;
    }
    Player *player = g_new(Player, 1);
    *player = (Player){.backend = {.ops = &PLAYER_OPS, .context = g_strdup(last->context)},
                       .loop = loop,
                       .replay = replay,
                       .snapshot = last,
                       .snapshot_for = NAN,
                       .landmarks = g_array_new(FALSE, FALSE, sizeof(Landmark)),
                       .landmarks_from = -INFINITY,
                       .landmarks_to = -INFINITY};
    player->at = player_state(player).to;
    // Before it moves, since the end has the most.
    player_landmarks(player);
    ev_timer_init(&player->frame, on_frame, FRAME_SECONDS, FRAME_SECONDS);
    player->frame.data = player;
    ev_timer_start(loop, &player->frame);
    return &player->backend;
}

Player *installation_player(const Installation *installation)
{
    return installation->player;
}
