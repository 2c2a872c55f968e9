// Reads the log of a pod's containers, and goes on with it when a stream breaks or a container restarts.
#include "collect/managed/log_ring.h"
#include "collect/managed/reader.h"
#include "decode/details.h"
#include "util/text.h"
#include "util/units.h"

enum { NAMESPACE, POD, CONTAINER, MODE, FIRST_LINES, KEPT_LINES, FIELD_COUNT };
// What a line may take on average. A log that is read once is there to be printed whole.
constexpr int MEAN_FOLLOWED_LINE = 256;
constexpr int MEAN_LINE = KIB;
constexpr double PUBLISH_SECONDS = 0.1;

typedef struct LogReader LogReader;

typedef struct {
    LogReader *owner;
    LogCursor cursor;
    Handle request;
    char *run; // which of the container's runs was read last; NULL until one was
    char *error;
    bool heard;      // anything of that run
    int first_lines; // of it, to begin with
} Stream;

struct LogReader {
    Reader reader;
    Arena *arena; // of `pod` and `uid`
    const PodContainers *pod;
    const char *uid;
    char *error; // of reading that
    GPtrArray *streams;
    LogRing ring;
    double published_at;
    bool changed;
};

static LogMode mode_of(const LogReader *self)
{
    return (LogMode)text_to_int(self->reader.fields[MODE]);
}

static bool is_streaming(const LogReader *self, bool all)
{
    guint open = 0;
    EACH (const Stream, stream, self->streams)
        open += stream->request != 0;
    return all ? open && open == self->streams->len : open > 0;
}

static void publish(LogReader *self)
{
    Detail *detail = reader_new_detail(&self->reader);
    Arena *arena = detail->record.arena;
    PodLog *log = ARENA_NEW(arena, PodLog, 1);
    GPtrArray *containers = arena_list(arena), *followed = arena_list(arena);
    *log = (PodLog){.lines = log_ring_lines(arena, &self->ring),
                    .containers = containers,
                    .followed = followed,
                    .condition = arena_strdup(arena, self->pod->condition),
                    .trouble = text_keep(arena, self->error)};
    EACH (const ContainerRun, container, self->pod->containers)
        g_ptr_array_add(containers, arena_strdup(arena, container->name));
    EACH (const Stream, stream, self->streams) {
        g_ptr_array_add(followed, arena_strdup(arena, stream->cursor.container));
        log->trouble = text_or(log->trouble, text_keep(arena, stream->error));
    }
    if (!self->streams->len)
        log->trouble =
            text_keep(arena, arena_printf(arena, "it has no container %s", self->reader.fields[CONTAINER]));
    detail->log = log;
    detail->uid = arena_strdup(arena, self->uid);
    detail->incomplete = mode_of(self) != LOG_FOLLOWED && is_streaming(self, false);
    reader_put(&self->reader, detail);
    // The first lines are what the user waits for.
    self->published_at = log->lines->len ? connection_now(self->reader.home) : 0;
    self->changed = false;
}

static void on_data(void *context, const char *bytes, size_t size)
{
    Stream *stream = context;
    LogReader *self = stream->owner;
    log_ring_feed(&self->ring, &stream->cursor, bytes, size, connection_now(self->reader.home));
    stream->heard = true;
    if (!self->changed)
        connection_wake(self->reader.home);
    self->changed = true;
}

static void on_done(void *context, const Outcome *outcome)
{
    Stream *stream = context;
    LogReader *self = stream->owner;
    if (stream->cursor.line->len && !outcome->error)
        log_ring_flush(&self->ring, &stream->cursor, connection_now(self->reader.home));
    stream->request = 0;
    stream->error = g_strdup(outcome->error);
    self->changed = true;
    connection_wake(self->reader.home);
}

// The API takes whole seconds, so the lines of the last one come again.
static const char *starting_point(Arena *arena, Stream *stream, const ContainerRun *container)
{
    LogReader *self = stream->owner;
    const double now = connection_now(self->reader.home);
    const int most = (int)self->ring.most_lines;
    // Also for a new run: the pod's status lags, so the last stream may have been of that one already.
    log_cursor_resume(&stream->cursor);
    if (stream->run && !text_is(stream->run, container->run)) {
        if (stream->heard)
            log_ring_note(&self->ring, &stream->cursor, "the container was started again", now);
        stream->heard = false;
        stream->cursor.key_lines_left = 0;
        stream->first_lines = most;
    }
    if (!stream->heard)
        return arena_printf(arena, "tailLines=%d", stream->first_lines);
    if (!isnan(stream->cursor.last_at))
        return arena_printf(arena, "sinceTime=%s&tailLines=%d",
                            text_url_escape(arena, format_time(arena, stream->cursor.last_at)), most);
    if (stream->error)
        log_ring_note(&self->ring, &stream->cursor, "the stream broke here, and lines may be missing", now);
    return "tailLines=0";
}

static void open_stream(Stream *stream, const ContainerRun *container)
{
    const LogReader *self = stream->owner;
    const Reader *reader = &self->reader;
    const LogMode mode = mode_of(self);
    g_autoptr(Arena) scratch = arena_new(512);
    const char *path =
        arena_printf(scratch, "%s/log?container=%s&timestamps=true&%s%s",
                     api_path(scratch, CORE_API, reader->fields[NAMESPACE], "pods", reader->fields[POD]),
                     text_url_escape(scratch, container->name), starting_point(scratch, stream, container),
                     mode == LOG_FOLLOWED   ? "&follow=true"
                     : mode == LOG_PREVIOUS ? "&previous=true"
                                            : "");
    g_free(stream->run);
    stream->run = g_strdup(container->run);
    g_clear_pointer(&stream->error, g_free);
    stream->request = connection_stream(reader->cluster, path, mode == LOG_FOLLOWED,
                                        (Sink){.data = on_data, .done = on_done, .context = stream});
}

static void free_stream(void *data)
{
    Stream *stream = data;
    connection_cancel(stream->owner->reader.cluster, &stream->request);
    g_string_free(stream->cursor.line, TRUE);
    g_free((char *)stream->cursor.container);
    g_free(stream->run);
    g_free(stream->error);
    g_free(stream);
}

static void choose_containers(LogReader *self)
{
    const char *wanted = text_or(self->reader.fields[CONTAINER], self->pod->usual);
    const bool all = text_is(wanted, ALL_CONTAINERS);
    self->streams = g_ptr_array_new_with_free_func(free_stream);
    EACH (const ContainerRun, container, self->pod->containers) {
        // Of all, those are left out that have no such run. One that is named says why it has none.
        if (all ? mode_of(self) == LOG_PREVIOUS && !container->restarted && self->pod->any_restarted
                : !text_is(container->name, wanted))
            continue;
        Stream *stream = g_new(Stream, 1);
        *stream = (Stream){.owner = self,
                           .first_lines = text_to_int(self->reader.fields[FIRST_LINES]),
                           .cursor = {.container = g_strdup(container->name),
                                      .line = g_string_new(NULL),
                                      .last_at = NAN,
                                      .repeated_to = NAN}};
        g_ptr_array_add(self->streams, stream);
    }
    self->ring.most_lines = (guint)text_to_int(self->reader.fields[KEPT_LINES]) *
                            (mode_of(self) == LOG_FOLLOWED ? 1 : MAX(self->streams->len, 1));
    self->ring.most_bytes =
        (size_t)self->ring.most_lines * (mode_of(self) == LOG_FOLLOWED ? MEAN_FOLLOWED_LINE : MEAN_LINE) +
        MIB / 8;
}

static void on_pod(void *context, const cJSON *pod, const Outcome *outcome)
{
    LogReader *self = context;
    // What a pod that is gone has written stays in view.
    reader_rest(&self->reader, self->pod ? NULL : outcome->error, outcome->kind == ERROR_NOT_FOUND);
    g_free(self->error);
    self->error = g_strdup(outcome->error);
    self->changed = self->pod || pod;
    if (!pod)
        return;
    arena_free(self->arena);
    self->arena = arena_new(KIB);
    self->pod = decode_pod_containers(self->arena, pod);
    self->uid = text_keep(self->arena, json_text(pod, "metadata.uid"));
    if (!self->streams)
        choose_containers(self);
    EACH (Stream, stream, self->streams)
        EACH (const ContainerRun, container, self->pod->containers)
            if (!stream->request && text_is(container->name, stream->cursor.container) &&
                (container->running || stream->error || !text_is(stream->run, container->run)))
                open_stream(stream, container);
}

static void update(Reader *reader)
{
    LogReader *self = (LogReader *)reader;
    g_autoptr(Arena) scratch = arena_new(256);
    const bool wants_pod = !self->pod || (mode_of(self) == LOG_FOLLOWED && !is_streaming(self, true));
    if (wants_pod && reader_is_due(reader))
        reader_get(reader,
                   api_path(scratch, CORE_API, reader->fields[NAMESPACE], "pods", reader->fields[POD]),
                   on_pod);
    if (self->changed && connection_due(reader->home, self->published_at + PUBLISH_SECONDS))
        publish(self);
}

static void close_reader(Reader *reader)
{
    LogReader *self = (LogReader *)reader;
    if (self->streams)
        g_ptr_array_unref(self->streams);
    log_ring_clear(&self->ring);
    arena_free(self->arena);
    g_free(self->error);
}

const ReaderType LOG_READER = {
    .size = sizeof(LogReader), .field_count = FIELD_COUNT, .update = update, .close = close_reader};
