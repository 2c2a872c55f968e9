// Reads what controller/appcontroller.go of Argo CD logs at the start and at the end of a reconcile.
#include "decode/work_line.h"

#include "decode/log_line.h"
#include "model/argo.h"
#include "util/text.h"

#define COMPLETED "Reconciliation completed"
#define REFRESHING "Refreshing app status ("
#define OBJECT_CHANGED "Requesting app refresh caused by object update"

// No name in Kubernetes is longer, with its namespace and kind.
constexpr int NAME_LIMIT = 384;

bool may_be_work_line(const char *line, size_t size)
{
    static const char *const MESSAGES[] = {COMPLETED, REFRESHING, OBJECT_CHANGED};
    for (size_t i = 0; i < G_N_ELEMENTS(MESSAGES); i++)
        if (memmem(line, size, MESSAGES[i], strlen(MESSAGES[i])))
            return true;
    return false;
}

// The controller asks itself for level 0 or 1 when an object changes, and for more around a sync.
static Wake wake_of(const char *message)
{
    static const struct {
        const char *words;
        Wake wake;
    } REASONS[] = {
        {.words = "comparison expired", .wake = WAKE_EXPIRY},
        {.words = "normal refresh requested", .wake = WAKE_REQUEST},
        {.words = "hard refresh requested", .wake = WAKE_HARD_REQUEST},
        {.words = "controller refresh requested), level (0)", .wake = WAKE_OBJECTS},
        {.words = "controller refresh requested), level (1)", .wake = WAKE_OBJECTS},
        {.words = "controller refresh requested", .wake = WAKE_SYNC},
        {.words = " differs", .wake = WAKE_SPEC},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(REASONS); i++)
        if (text_has(message, REASONS[i].words))
            return REASONS[i].wake;
    return WAKE_OTHER;
}

// A part that the reconcile did not go through is not logged.
static Work reconcile_of(const cJSON *fields)
{
    static const char *const NAMES[PART_OTHER] = {
        [PART_GIT] = "git_ms", [PART_DIFF] = "diff_ms", [PART_LIVE] = "live_ms", [PART_PATCH] = "patch_ms"};
    const double seconds = log_line_number(fields, "time_ms") / 1000;
    if (!(seconds >= 0 && seconds <= INT_MAX))
        return (Work){};
    Work work = {.reconciles = 1, .seconds = seconds, .parts[PART_OTHER] = seconds};
    for (Part part = 0; part < PART_OTHER; part++) {
        work.parts[part] = fmin(fmax(0, log_line_number(fields, NAMES[part]) / 1000), work.parts[PART_OTHER]);
        work.parts[PART_OTHER] -= work.parts[part];
    }
    return work;
}

static const char *object_of(Arena *arena, const cJSON *fields)
{
    const char *kind = json_text(fields, "kind"), *name = json_text(fields, "name");
    return kind && name ? text_keep_up_to(arena, arena_printf(arena, "%s %s", kind, name), NAME_LIMIT) : NULL;
}

WorkLine decode_work_line(Arena *arena, const char *line, size_t size, const char *namespace)
{
    const cJSON *fields = decode_log_line(arena, line, size);
    const char *message = text_or(json_text(fields, "msg"), ""), *app = json_text(fields, "application");
    WorkLine result = {.time = json_time(fields, "time")};
    if (text_is(message, COMPLETED))
        result.work = reconcile_of(fields);
    else if (g_str_has_prefix(message, REFRESHING))
        result.work.wakes[wake_of(message)] = 1;
    else if (text_is(message, OBJECT_CHANGED))
        result.object = object_of(arena, fields);
    if (!text_is_empty(app) && (result.object || !work_is_none(&result.work)))
        result.app = text_keep_up_to(
            arena, app_key(arena, app, text_or(json_text(fields, "app-namespace"), namespace)), NAME_LIMIT);
    return result;
}
