// Catches up with a request that ends, which shows that the log can be read, and then follows it for a while.
//
// A log that outruns its allowance is left alone until that has grown back, and so is read as a sample.
#include "collect/logs/follower.h"

#include "collect/logs/ledger.h"
#include "model/model.h"
#include "util/text.h"

// For all pods together.
constexpr int BYTES_PER_SECOND = 512 * KIB;
constexpr int MOST_APPS = 50000;
// How many seconds' allowance may be saved up, and how long a silent stream is trusted.
constexpr int SAVED_SECONDS = 8;
constexpr int FOLLOW_SECONDS = 30;
constexpr int PUBLISH_SECONDS = 1;
// A request names how many lines it wants at most, not how many bytes. On average they are shorter than this.
constexpr int LONG_LINE = 512;
constexpr int LINE_LIMIT = 16 * KIB;

typedef enum { CATCHING_UP, FOLLOWING } Phase;

struct Follower {
    Connection *connection;
    char *key, *uid, *error;
    SourceState state;
    int failures, sharers;
    Ledger *ledger;
    double allowance, allowance_at; // in bytes
    double due_at, published_at;
    bool resting;

    // The request that is open, or is the next.
    Phase phase;
    Handle request;
    double asked_at, wanted_from;
    int lines, most_lines;
    double first_time; // of its lines
    GString *line;
};

Follower *follower_new(Connection *connection, const Pod *pod)
{
    Follower *follower = g_new(Follower, 1);
    *follower = (Follower){.connection = connection,
                           .key = g_strdup(pod->record.key),
                           .uid = g_strdup(pod->uid),
                           .state = SOURCE_LOADING,
                           .ledger = ledger_new(connection_now(connection)),
                           .line = g_string_new(NULL)};
    return follower;
}

void follower_free(Follower *follower)
{
    connection_cancel(follower->connection, &follower->request);
    ledger_free(follower->ledger);
    g_string_free(follower->line, TRUE);
    g_free(follower->key);
    g_free(follower->uid);
    g_free(follower->error);
    g_free(follower);
}

bool follower_is_of(const Follower *follower, const Pod *pod)
{
    return text_is(follower->uid, pod->uid);
}

Source follower_source(const Follower *follower)
{
    return (Source){.state = follower->state, .error = follower->error, .read_at = follower->published_at};
}

static double full_allowance(const Follower *follower)
{
    return (double)SAVED_SECONDS * BYTES_PER_SECOND / follower->sharers;
}

static void earn_allowance(Follower *follower, double now)
{
    const double earned = fmax(0, now - follower->allowance_at) * BYTES_PER_SECOND / follower->sharers;
    follower->allowance = fmin(follower->allowance + earned, full_allowance(follower));
    follower->allowance_at = now;
}

static void end_request(Follower *follower, Phase next, double due_at)
{
    connection_cancel(follower->connection, &follower->request);
    follower->phase = next;
    follower->due_at = due_at;
    connection_wake(follower->connection);
}

static void set_state(Follower *follower, SourceState state, const char *error)
{
    g_free(follower->error);
    follower->error = g_strdup(error);
    follower->state = state;
}

// A line whose time cannot be read is not taken, since it could not be told from its repeats.
static void read_line(Follower *follower, double now)
{
    const GString *text = follower->line;
    follower->lines++;
    if (!isnan(follower->first_time) && !may_be_work_line(text->str, text->len))
        return;
    g_autoptr(Arena) scratch = arena_new(4 * KIB);
    const WorkLine line =
        decode_work_line(scratch, text->str, text->len, model_namespace(follower->connection->model));
    follower->first_time = isnan(follower->first_time) ? line.time : follower->first_time;
    if (line.app && !isnan(line.time))
        ledger_add(follower->ledger, &line, now, MOST_APPS / (guint)follower->sharers);
}

// An answer with as many lines as were asked for has left out those before its first.
static void note_caught_up(Follower *follower, double until)
{
    if (follower->lines >= follower->most_lines && follower->first_time > follower->wanted_from)
        ledger_skip(follower->ledger, fmin(follower->first_time, until));
    ledger_hear(follower->ledger, until);
    set_state(follower, SOURCE_OK, NULL);
}

static void rest(Follower *follower, double now)
{
    const double until = fmin(ledger_latest(follower->ledger), now);
    if (follower->phase == CATCHING_UP) {
        follower->most_lines = 0; // it was not read to its end, so it may have been full
        note_caught_up(follower, until);
    } else {
        ledger_hear(follower->ledger, until);
    }
    follower->resting = true;
    end_request(follower, CATCHING_UP,
                now + SAVED_SECONDS * (1 - follower->allowance / full_allowance(follower)));
}

static void on_data(void *context, const char *bytes, size_t size)
{
    Follower *follower = context;
    const double now = connection_now(follower->connection);
    GString *line = follower->line;
    for (const char *end = bytes + size, *at = bytes; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        const size_t length = (size_t)((newline ? newline : end) - at);
        g_string_append_len(line, at, (gssize)MIN(length, LINE_LIMIT - line->len));
        at += length + (newline != NULL);
        if (newline) {
            read_line(follower, now);
            g_string_truncate(line, 0);
        }
    }
    earn_allowance(follower, now);
    follower->allowance -= (double)size;
    if (follower->allowance < 0)
        rest(follower, now);
}

static void on_done(void *context, const Outcome *outcome)
{
    Follower *follower = context;
    const double now = connection_now(follower->connection);
    if (follower->phase == FOLLOWING) {
        // Its container has stopped, or something on the way ends streams. Catching up tells which.
        end_request(follower, CATCHING_UP, follower->asked_at + follower->connection->interval);
    } else if (outcome->error) {
        set_state(follower, state_of_failure(outcome) == SOURCE_DENIED ? SOURCE_DENIED : SOURCE_FAILED,
                  outcome->error);
        end_request(follower, CATCHING_UP, now + backoff_seconds(++follower->failures, outcome->retry_after));
    } else {
        follower->failures = 0;
        note_caught_up(follower, follower->asked_at);
        end_request(follower, FOLLOWING, now);
    }
}

static void start_request(Follower *follower, const Pod *pod, double now)
{
    if (follower->resting)
        ledger_skip(follower->ledger, now);
    follower->resting = false;
    follower->asked_at = now;
    follower->wanted_from = ledger_rewind(follower->ledger, now);
    follower->lines = 0;
    follower->most_lines = MAX(1, (int)(full_allowance(follower) / LONG_LINE));
    follower->first_time = NAN;
    g_string_truncate(follower->line, 0);

    g_autoptr(Arena) scratch = arena_new(KIB);
    const bool follows = follower->phase == FOLLOWING;
    const char *path = arena_printf(
        scratch, "%s/log?container=%s&sinceSeconds=%.0f&tailLines=%d%s",
        api_path(scratch, CORE_API, pod->record.namespace, "pods", pod->record.name),
        text_url_escape(scratch, pod->container.name), fmax(1, ceil(now - follower->wanted_from)),
        follower->most_lines, follows ? "&follow=true" : "");
    follower->request = connection_stream(follower->connection, path, follows,
                                          (Sink){.data = on_data, .done = on_done, .context = follower});
}

static void publish(Follower *follower, double now)
{
    if (follower->request && follower->phase == FOLLOWING)
        ledger_hear(follower->ledger, now);
    connection_put(follower->connection, KIND_WORK_LOG, ledger_publish(follower->ledger, follower->key, now));
    model_confirm(follower->connection->model, KIND_WORK_LOG, now);
    follower->published_at = now;
}

void follower_update(Follower *follower, const Pod *pod, int sharers)
{
    Connection *connection = follower->connection;
    const double now = connection_now(connection);
    follower->sharers = sharers;
    earn_allowance(follower, now);
    if (follower->request && follower->phase == FOLLOWING &&
        connection_due(connection, follower->asked_at + FOLLOW_SECONDS))
        end_request(follower, CATCHING_UP, now);
    if (!follower->request && connection_due(connection, follower->due_at))
        start_request(follower, pod, now);
    if (follower->state != SOURCE_OK)
        connection_remove(connection, KIND_WORK_LOG, follower->key);
    // Asked twice, so that there is an update when the next is due.
    while (follower->state == SOURCE_OK &&
           connection_due(connection, follower->published_at + PUBLISH_SECONDS))
        publish(follower, now);
}
