// List, watch, back off; and one feed for each namespace where the whole cluster is denied.
#include "collect/watch/feed.h"

#include "backend/outcome.h"
#include "model/model.h"
#include "util/text.h"

constexpr int MOST_FALLBACKS = 500;
constexpr int SHORTEST_WATCH_SECONDS = 1;
constexpr int PROBE_WATCH_SECONDS = 2;

struct Feed {
    Connection *connection;
    const FeedSpec *spec;
    FeedScope scope;
    uint64_t list_began; // the model's serial then
    GPtrArray *children; // the fallbacks, while they are in use

    char *version;
    bool listed; // the next request is a watch
    bool ever_listed;
    bool expired; // since the last watch that ran its course; only the first time is the list made at once
    Handle request;
    Splitter *splitter;
    double started_at, due_at; // while a watch runs, it is due to have ended
    int failures, events;
    int error_code; // of an ERROR event

    SourceState state;
    char *error;
    double read_at;
};

Feed *feed_new(Connection *connection, const FeedSpec *spec, FeedScope scope)
{
    Feed *feed = g_new(Feed, 1);
    *feed = (Feed){.connection = connection,
                   .spec = spec,
                   .scope = scope,
                   .children = g_ptr_array_new_with_free_func((GDestroyNotify)feed_free),
                   .version = g_strdup("0"),
                   .state = SOURCE_LOADING,
                   .read_at = NAN};
    return feed;
}

static void end_request(Feed *feed)
{
    connection_cancel(feed->connection, &feed->request);
    splitter_free(g_steal_pointer(&feed->splitter));
}

// Several feeds may fill one store, each for its own namespaces.
static bool is_own(const Record *record, const void *context)
{
    const Feed *feed = context;
    if (feed->scope.namespace)
        return text_is(record->namespace, feed->scope.namespace);
    return !feed->scope.except || !text_is(record->namespace, feed->scope.except);
}

static bool was_not_listed(const Record *record, const void *context)
{
    const Feed *feed = context;
    return record->serial <= feed->list_began && is_own(record, feed);
}

static void drop_records(Feed *feed, RecordTest *goes)
{
    model_sweep(feed->connection->model, feed->spec->store, goes, feed);
}

void feed_free(Feed *feed)
{
    if (!feed)
        return;
    end_request(feed);
    g_ptr_array_unref(feed->children);
    g_free(feed->version);
    g_free(feed->error);
    g_free(feed);
}

static void set_text(char **field, const char *text)
{
    char *copy = g_strdup(text);
    g_free(*field);
    *field = copy;
}

static void confirm(Feed *feed)
{
    if (feed->state != SOURCE_OK || feed->spec->absent_when_empty)
        connection_wake(feed->connection);
    feed->state = SOURCE_OK;
    feed->read_at = connection_now(feed->connection);
    set_text(&feed->error, NULL);
}

static void take_object(Feed *feed, const cJSON *object, bool deleted)
{
    Model *model = feed->connection->model;
    g_autoptr(Arena) scratch = arena_new(256);
    const char *key = decode_key(scratch, object);
    const Decoding decoding = {.object = object,
                               .previous = model_get(model, feed->spec->store, key),
                               .now = connection_now(feed->connection),
                               .first_list = !feed->ever_listed};
    const bool placed = feed->spec->cluster_scoped || !text_is_empty(json_text(object, "metadata.namespace"));
    const bool wanted =
        !deleted && placed && (!feed->scope.accept || feed->scope.accept(feed->scope.context, object));
    Record *record = wanted ? feed->spec->decode(&decoding) : NULL;
    if (record) {
        connection_put(feed->connection, feed->spec->store, record);
    } else if (decoding.previous) {
        model_remove(model, feed->spec->store, key);
    }
    if (kinds_have(KINDS_SETTINGS | KIND(SERVICE), feed->spec->store))
        connection_wake(feed->connection);
}

static bool take_item(void *context, const cJSON *item)
{
    take_object(context, item, false);
    return true;
}

static bool take_event(void *context, const cJSON *event)
{
    Feed *feed = context;
    const char *type = json_text(event, "type");
    const cJSON *object = json_at(event, "object");
    if (!type || text_is(type, "ERROR")) {
        feed->error_code = json_int(object, "code", 500);
        set_text(&feed->error,
                 text_or(json_text(object, "message"), "the watch sent something that is no event"));
        return false;
    }
    if (!text_is(type, "BOOKMARK"))
        take_object(feed, object, text_is(type, "DELETED"));
    if (json_text(object, "metadata.resourceVersion"))
        set_text(&feed->version, json_text(object, "metadata.resourceVersion"));
    feed->events++;
    confirm(feed);
    return true;
}

static void use_fallbacks(Feed *feed)
{
    if (feed->children->len || !feed->scope.fallbacks)
        return;
    drop_records(feed, is_own);
    EACH (const char, namespace, feed->scope.fallbacks) {
        const FeedScope scope = {
            .namespace = namespace, .accept = feed->scope.accept, .context = feed->scope.context};
        if (feed->children->len < MOST_FALLBACKS)
            g_ptr_array_add(feed->children, feed_new(feed->connection, feed->spec, scope));
    }
}

static void handle_failure(Feed *feed, const Outcome *outcome)
{
    const bool was_watch = feed->listed;
    const bool bad_version = outcome->kind == ERROR_EXPIRED || outcome->kind == ERROR_FUTURE_VERSION;
    // An expired watch is routine. A list at a version that the server does not have must name none.
    if (bad_version && (!was_watch || outcome->kind != ERROR_EXPIRED))
        set_text(&feed->version, "");
    feed->listed &= !bad_version && (outcome->status < 400 || outcome->status >= 429);
    if (bad_version && !feed->expired) {
        feed->expired = true;
        return;
    }
    feed->due_at += backoff_seconds(++feed->failures, outcome->retry_after);
    if (feed->state == SOURCE_LOADING && is_worth_waiting_for(outcome, feed->failures))
        return;
    feed->state = state_of_failure(outcome);
    set_text(&feed->error,
             feed->state == SOURCE_ABSENT && feed->spec->absent ? feed->spec->absent : outcome->error);
    if (feed->state == SOURCE_ABSENT)
        drop_records(feed, is_own);
    if (outcome->kind == ERROR_FORBIDDEN && !was_watch)
        use_fallbacks(feed);
}

static const char *finish_list(Feed *feed)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    const char *version = json_text(splitter_envelope(feed->splitter, scratch), "metadata.resourceVersion");
    if (!version)
        return "the answer is not a whole Kubernetes list";
    set_text(&feed->version, version);
    feed->listed = feed->ever_listed = true;
    drop_records(feed, was_not_listed);
    g_ptr_array_set_size(feed->children, 0);
    return NULL;
}

static const char *finish_watch(Feed *feed)
{
    if (!feed->events && connection_now(feed->connection) - feed->started_at < 0.5)
        return "the watch ended at once";
    feed->failures = 0;
    feed->expired = false;
    return NULL;
}

static void on_done(void *context, const Outcome *outcome)
{
    Feed *feed = context;
    const bool was_watch = feed->listed;
    Outcome result = *outcome;
    if (!result.error) {
        result.error = was_watch ? finish_watch(feed) : finish_list(feed);
        result.kind = result.error ? ERROR_OTHER : ERROR_NONE;
    }
    feed->due_at = connection_now(feed->connection);
    if (result.error)
        handle_failure(feed, &result);
    else
        confirm(feed);
    // A proxy may end every watch after its first event.
    if (was_watch && feed->listed)
        feed->due_at = fmax(feed->due_at, feed->started_at + SHORTEST_WATCH_SECONDS);
    end_request(feed);
    connection_wake(feed->connection);
}

static void on_data(void *context, const char *bytes, size_t size)
{
    Feed *feed = context;
    if (!splitter_feed(feed->splitter, bytes, size)) {
        const char *error = splitter_error(feed->splitter);
        const Outcome outcome =
            error ? outcome_of_failure(error) : outcome_of_status(feed->error_code, feed->error);
        on_done(feed, &outcome);
    }
}

// The server ends each watch after this time, which is how a silent one is told from a dead one.
// After a failure a short one comes first, since its end is the first sign that all is well again.
static int watch_seconds(const Feed *feed)
{
    if (feed->state != SOURCE_OK)
        return PROBE_WATCH_SECONDS;
    return CLAMP(whole(8 * feed->connection->interval), 4, 5 * MINUTE);
}

static void start_request(Feed *feed)
{
    const FeedSpec *spec = feed->spec;
    g_autoptr(Arena) scratch = arena_new(512);
    GString *path = g_string_append_c(
        g_string_assign(arena_string(scratch),
                        api_path(scratch, spec->api, feed->scope.namespace, spec->plural, NULL)),
        '?');
    const char *only_app = spec->store == KIND_APP ? connection_peek(feed->connection)->only_app : NULL;
    // What selects apps is a field selector too.
    if (only_app)
        g_string_append_printf(path, "%s%smetadata.name%%3D%s&", text_or(spec->selector, "fieldSelector="),
                               spec->selector ? "%2C" : "", text_url_escape(scratch, only_app));
    else if (spec->selector)
        g_string_append_printf(path, "%s&", spec->selector);
    g_string_append_printf(path, "resourceVersion=%s", text_url_escape(scratch, feed->version));
    feed->started_at = connection_now(feed->connection);
    feed->due_at = INFINITY;
    feed->events = 0;
    if (feed->listed) {
        const int seconds = watch_seconds(feed);
        g_string_append_printf(path, "&watch=true&allowWatchBookmarks=true&timeoutSeconds=%d", seconds);
        feed->due_at = feed->started_at + seconds + CLAMP(seconds, 4, 10);
        feed->splitter = splitter_new(SPLIT_WATCH, spec->omissions, take_event, feed);
    } else {
        feed->list_began = model_serial(feed->connection->model);
        feed->splitter = splitter_new(SPLIT_LIST, spec->omissions, take_item, feed);
    }
    feed->request = connection_stream(feed->connection, path->str, feed->listed,
                                      (Sink){.data = on_data, .done = on_done, .context = feed});
}

static void keep_going(Feed *feed)
{
    if (feed->request && connection_due(feed->connection, feed->due_at))
        on_done(feed, &(Outcome){.error = "the watch has gone silent", .kind = ERROR_OTHER});
    if (!feed->request && connection_due(feed->connection, feed->due_at))
        start_request(feed);
    connection_due(feed->connection, feed->due_at);
}

static void report(const Feed *feed)
{
    Model *model = feed->connection->model;
    const Kind source = feed->spec->source;
    const Feed *worst = feed->children->len ? NULL : feed;
    double read_at = feed->children->len ? NAN : feed->read_at;
    EACH (const Feed, child, feed->children) {
        if (child->state == SOURCE_LOADING)
            return;
        worst = !worst || child->state > worst->state ? child : worst;
        read_at = fmin(read_at, child->read_at);
    }
    model_confirm(model, source, read_at);
    g_autoptr(Arena) scratch = arena_new(0);
    if (feed->children->len && feed->children->len < feed->scope.fallbacks->len) {
        model_report_part(
            model, source,
            arena_printf(scratch,
                         "only those in the first %u of %u namespaces are shown, which is as many as "
                         "argotop reads one by one: %s",
                         feed->children->len, feed->scope.fallbacks->len, feed->error));
    } else if (feed->children->len && worst->state == SOURCE_OK && !feed->scope.fallbacks_suffice) {
        model_report_part(model, source,
                          arena_printf(scratch, "only those in %s are shown: %s",
                                       text_join(scratch, feed->scope.fallbacks, 3), feed->error));
    } else if (worst->state == SOURCE_OK && feed->spec->absent_when_empty && !model_only(model, source)) {
        model_report(model, source, SOURCE_ABSENT, feed->spec->absent);
    } else {
        model_report(model, source, worst->state, worst->error);
    }
}

void feed_update(Feed *feed)
{
    keep_going(feed);
    EACH (Feed, child, feed->children)
        keep_going(child);
    report(feed);
}

void feed_withdraw(Feed *feed)
{
    if (feed)
        drop_records(feed, is_own);
    feed_free(feed);
}

void feed_pause(Feed *feed)
{
    end_request(feed);
    feed->due_at = 0;
    EACH (Feed, child, feed->children)
        feed_pause(child);
}

void feed_reload(Feed *feed)
{
    feed_pause(feed);
    feed->listed = false;
    EACH (Feed, child, feed->children)
        feed_reload(child);
}
