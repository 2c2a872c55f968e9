// Remembers a controller's latest refreshes, and answers for pods/log with the lines that Argo CD writes.
#include "backend/demo/pod_log.h"

#include "backend/demo/chatter.h"
#include "backend/demo/pod_json.h"
#include "backend/demo/reconcile.h"
#include "backend/demo/shards.h"

// Older ones go, as when a kubelet rotates a log.
constexpr int REFRESHES_KEPT = 8192;
constexpr int LINES_EACH = 2;
// The controller's levels of comparison.
constexpr int WITH_RECENT = 1;
constexpr int WITH_LATEST = 2;
constexpr int WITH_RESOLVED = 3;

typedef struct {
    const SimApp *app;
    double at, seconds;
    const char *reason;
    int level;
    bool rendered;
} Refresh;

struct PodLog {
    Refresh ring[REFRESHES_KEPT];
    size_t count; // ever
};

typedef struct {
    Reply reply;
    const SimPod *pod;
    double started_at; // of the process that was asked
    size_t line;       // the next
    LogOptions options;
} LogReply;

PodLog *pod_log_new(void)
{
    return g_new0(PodLog, 1);
}

void pod_log_free(PodLog *log)
{
    g_free(log);
}

void pod_log_refresh(PodLog *log, const SimApp *app, double seconds)
{
    const double now = app->object.world->now;
    Refresh refresh = {.app = app,
                       .at = now,
                       .seconds = seconds,
                       .reason = "normal refresh requested", // a webhook asks in the same way
                       .level = WITH_RESOLVED,
                       .rendered = reconcile_needs_rendering(app)};
    if (app->refresh == REFRESH_HARD) {
        refresh.reason = "hard refresh requested";
    } else if (!app->refresh && now - app->reconciled_at > 0.8 * RESYNC_SECONDS) {
        refresh.reason = "comparison expired, requesting refresh";
        refresh.level = WITH_LATEST;
    } else if (!app->refresh && app->operation.finished_at >= app->reconciled_at) {
        refresh.reason = "controller refresh requested";
        refresh.level = WITH_LATEST;
    } else if (!app->refresh && (app->cluster->stormy || app->drifted != app->seen_drift ||
                                 app->health == HEALTH_PROGRESSING)) {
        refresh.reason = "controller refresh requested";
        refresh.level = WITH_RECENT;
    }
    log->ring[log->count++ % REFRESHES_KEPT] = refresh;
}

static void write_line(Emitter *out, const Refresh *refresh, bool completed)
{
    const SimApp *app = refresh->app;
    const double ms = 1000 * refresh->seconds;
    const double git = ms * (refresh->rendered ? 0.75 : refresh->level == WITH_RECENT ? 0.1 : 0.5);
    emit(out, "{'app-namespace':'%s','application':'%s','level':'info','project':'%s','time':'%s',",
         app->object.namespace, app->object.name, app->service->team, emitter_time(out, refresh->at));
    if (completed)
        emit(out,
             "'msg':'Reconciliation completed','comparison-level':%d,'dest-server':'%s','git_ms':%.0f,"
             "'diff_ms':%.0f,'live_ms':%.0f,'patch_ms':%.0f,'time_ms':%.0f}\n",
             refresh->level, app->cluster->server, git, 0.55 * (ms - git), 0.15 * (ms - git),
             0.1 * (ms - git), ms);
    else
        emit(out, "'msg':'Refreshing app status (%s), level (%d)'}\n", refresh->reason, refresh->level);
}

// NULL once the process has ended.
static const PodLog *log_of(const LogReply *reading)
{
    const SimPod *pod = reading->pod;
    return pod->controller && pod->started_at == reading->started_at ? pod->controller->log : NULL;
}

static ReplyProgress write_lines(Emitter *out, Reply *reply)
{
    LogReply *reading = (LogReply *)reply;
    const PodLog *log = log_of(reading);
    if (!log)
        return REPLY_DONE;
    const size_t end = log->count * LINES_EACH;
    reading->line = MAX(reading->line, (log->count - MIN(log->count, REFRESHES_KEPT)) * LINES_EACH);
    for (; reading->line < end && out->text->len < PIECE_SIZE; reading->line++) {
        const Refresh *refresh = &log->ring[reading->line / LINES_EACH % REFRESHES_KEPT];
        if (refresh->at < reading->options.since)
            continue;
        log_options_stamp(out, &reading->options, refresh->at);
        write_line(out, refresh, reading->line % LINES_EACH);
    }
    return log_options_end_piece(out, &reading->options, reading->line < end);
}

static bool has_lines(const Reply *reply)
{
    const LogReply *reading = (const LogReply *)reply;
    return !log_of(reading) || reading->line < log_of(reading)->count * LINES_EACH;
}

Reply *pod_log_reply(Arena *arena, const SimPod *pod, const ApiPath *path)
{
    LogOptions options;
    Reply *refusal =
        log_options_read(arena, &options, path, pod->object.world->now, pod_json_container(pod->owner), NULL);
    if (refusal)
        return refusal;
    if (!pod->controller || options.previous)
        return chatter_of_pod(arena, pod, &options);
    LogReply *reading = ARENA_NEW(arena, LogReply, 1);
    *reading = (LogReply){
        .reply = {.outcome = {.status = HTTP_OK}, .write = write_lines, .has_news = has_lines},
        .pod = pod,
        .started_at = pod->started_at,
        .line = log_options_first_line(&options, pod->controller->log->count * LINES_EACH),
        .options = options,
    };
    return &reading->reply;
}
