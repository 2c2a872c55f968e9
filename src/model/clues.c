// Which apps call for which clue.
#include "model/clues.h"

#include "util/text.h"

// A sync says what it is doing within this time.
constexpr int SILENCE_SECONDS = 30;

bool app_has_culprit(const App *app)
{
    return !app->outline && !app->comparison_error &&
           (text_is(app->health, "Degraded") || text_is(app->health, "Progressing"));
}

bool app_is_mute(const App *app, double now)
{
    return (text_is(app->sync, "Unknown") && !app->error && !app->outline) ||
           (app->operation_requested && phase_is_running(app->phase) && !app->operation_message &&
            now - app->operation_started_at > SILENCE_SECONDS);
}

bool app_is_overdue(const App *app, double resync, double now)
{
    return resync > 0 && !app->skipped && !app->spec_error && !app->outline &&
           now - fmax(app->reconciled_at, app->created_at) > 2 * resync;
}

bool miss_stands(const MissedStatus *miss, const App *app)
{
    return miss->at > fmax(app->reconciled_at, app->created_at);
}

void log_tail_add_miss(LogTail *tail, MissedStatus miss)
{
    Arena *arena = tail->record.arena;
    MissedStatus *copy = ARENA_NEW(arena, MissedStatus, 1);
    *copy = (MissedStatus){
        .app = arena_strdup(arena, miss.app), .error = arena_strdup(arena, miss.error), .at = miss.at};
    g_ptr_array_add((GPtrArray *)tail->misses, copy);
}

static bool shows_any(const App *app, const char *const *signs, size_t count)
{
    for (size_t i = 0; app->comparison_error && i < count; i++)
        if (text_has(app->error, signs[i]))
            return true;
    return false;
}

bool app_fails_to_render(const App *app)
{
    static const char *const SIGNS[] = {"Failed to unmarshal", "`helm template", "`kustomize ",
                                        "failed to evaluate jsonnet", "app path does not exist"};
    return shows_any(app, SIGNS, G_N_ELEMENTS(SIGNS));
}

bool app_lacks_its_source(const App *app)
{
    static const char *const SIGNS[] = {"code = Unavailable", "code = DeadlineExceeded",
                                        "failed to list refs", "failed to initialize repository",
                                        "`git fetch"};
    return text_has(app->error, "Failed to load target state") && shows_any(app, SIGNS, G_N_ELEMENTS(SIGNS));
}

bool app_may_fight(const App *app, double now)
{
    return app->notes->shared || (app->healing && now - app->operation_started_at < HEAL_WINDOW);
}
