// Reads the Events of a namespace as they stream in, and keeps those of the objects that are asked about.
#include "collect/managed/reader.h"
#include "decode/details.h"
#include "decode/objects.h"
#include "util/text.h"

enum { NAMESPACE, SELECTOR, STEMS, FIELD_COUNT };

typedef struct {
    Reader reader;
    // While a list is being read.
    Splitter *splitter;
    Detail *detail;
    GPtrArray *events, *stems;
} EventsReader;

static bool take_event(void *context, const cJSON *object)
{
    const EventsReader *self = context;
    const char *name = text_or(json_text(object, "involvedObject.name"), "");
    bool wanted = false;
    EACH (const char, stem, self->stems)
        wanted |= g_str_has_prefix(name, stem);
    if (wanted)
        g_ptr_array_add(self->events, decode_event(self->detail->record.arena, object));
    return self->events->len <= MOST_EVENTS;
}

static void drop_list(Reader *reader)
{
    EventsReader *self = (EventsReader *)reader;
    splitter_free(g_steal_pointer(&self->splitter));
    record_free(g_steal_pointer(&self->detail));
}

static void on_done(void *context, const Outcome *outcome)
{
    EventsReader *self = context;
    g_autoptr(Arena) scratch = arena_new(KIB);
    const char *error = self->events->len > MOST_EVENTS ? "they are more than 5,000; choose one resource"
                        : outcome->error                ? outcome->error
                        : splitter_envelope(self->splitter, scratch)
                            ? NULL
                            : text_or(splitter_error(self->splitter), "the list was cut short");
    reader_rest(&self->reader, error, false);
    self->detail->events = self->events;
    if (!error)
        reader_put(&self->reader, g_steal_pointer(&self->detail));
    drop_list(&self->reader);
}

static void on_data(void *context, const char *bytes, size_t size)
{
    EventsReader *self = context;
    if (splitter_feed(self->splitter, bytes, size))
        return;
    connection_cancel(self->reader.cluster, &self->reader.request);
    on_done(self, &(Outcome){});
}

static void update(Reader *reader)
{
    EventsReader *self = (EventsReader *)reader;
    if (!reader_is_due(reader))
        return;
    self->detail = reader_new_detail(reader);
    Arena *arena = self->detail->record.arena;
    self->events = arena_list(arena);
    self->stems = comma_items(arena, reader->fields[STEMS]);
    self->splitter = splitter_new(SPLIT_LIST, FIELD_OMISSIONS, take_event, self);
    const char *path = arena_printf(
        arena, "%s%s%s", api_path(arena, CORE_API, text_or(reader->fields[NAMESPACE], NULL), "events", NULL),
        *reader->fields[SELECTOR] ? "?fieldSelector=" : "", text_url_escape(arena, reader->fields[SELECTOR]));
    reader->request = connection_stream(reader->cluster, path, false,
                                        (Sink){.data = on_data, .done = on_done, .context = self});
}

const ReaderType EVENTS_READER = {
    .size = sizeof(EventsReader), .field_count = FIELD_COUNT, .update = update, .close = drop_list};
