// Which apps call for which clue.
#include "model/clues.h"

#include "util/text.h"

// A sync says what it is doing within this time.
enum { SILENCE_SECONDS = 30 };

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

bool refusal_stands(const RefusedStatus *refusal, const App *app)
{
    return refusal->at > fmax(app->reconciled_at, app->created_at);
}

void log_tail_add_refusal(LogTail *tail, RefusedStatus refusal)
{
    Arena *arena = tail->record.arena;
    RefusedStatus *copy = ARENA_NEW(arena, RefusedStatus, 1);
    *copy = (RefusedStatus){.app = arena_strdup(arena, refusal.app),
                            .error = arena_strdup(arena, refusal.error),
                            .at = refusal.at};
    g_ptr_array_add((GPtrArray *)tail->refusals, copy);
}

bool app_fails_to_render(const App *app)
{
    static const char *const SIGNS[] = {"Failed to unmarshal", "`helm template", "`kustomize ",
                                        "failed to evaluate jsonnet", "app path does not exist"};
    for (size_t i = 0; app->comparison_error && i < G_N_ELEMENTS(SIGNS); i++)
        if (text_has(app->error, SIGNS[i]))
            return true;
    return false;
}

bool app_may_fight(const App *app, double now)
{
    return app->notes->shared || (app->healing && now - app->operation_started_at < HEAL_WINDOW);
}
