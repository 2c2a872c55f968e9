// Reads one object of any kind. The API server knows kinds by their plurals, which only it can tell.
#include "collect/managed/reader.h"
#include "util/fnv.h"
#include "util/text.h"

enum { GROUP, API_VERSION, KIND_NAME, NAMESPACE, NAME, FIELD_COUNT };

typedef struct {
    Reader reader;
    char *path; // NULL until the plural is known
    uint64_t digest;
} ObjectReader;

static const char *api_of(Arena *arena, const Reader *reader)
{
    const char *version = text_url_escape(arena, text_or(reader->fields[API_VERSION], "v1"));
    return *reader->fields[GROUP]
               ? arena_printf(arena, "/apis/%s/%s", text_url_escape(arena, reader->fields[GROUP]), version)
               : arena_printf(arena, "/api/%s", version);
}

static void on_object(void *context, const cJSON *object, const Outcome *outcome)
{
    ObjectReader *self = context;
    reader_rest(&self->reader, outcome->error, outcome->kind == ERROR_NOT_FOUND);
    if (!object) {
        self->digest = 0;
        return;
    }
    cJSON_DetachItemFromObjectCaseSensitive(json_at(object, "metadata"), "managedFields");
    Detail *detail = reader_new_detail(&self->reader);
    detail->object.text = json_print(detail->record.arena, object);
    detail->uid = text_keep(detail->record.arena, json_text(object, "metadata.uid"));
    const uint64_t digest = fnv64(FNV64_START, detail->object.text, strlen(detail->object.text));
    if (digest == self->digest)
        record_free(detail);
    else
        reader_put(&self->reader, detail);
    self->digest = digest;
}

static void on_kinds(void *context, const cJSON *list, const Outcome *outcome)
{
    ObjectReader *self = context;
    Reader *reader = &self->reader;
    g_autoptr(Arena) scratch = arena_new(512);
    JSON_EACH (entry, list, "resources") {
        const char *plural = json_text(entry, "name");
        if (!self->path && plural && !strchr(plural, '/') &&
            text_is(json_text(entry, "kind"), reader->fields[KIND_NAME]))
            self->path =
                g_strdup(api_path(scratch, api_of(scratch, reader),
                                  json_is_true(entry, "namespaced") ? reader->fields[NAMESPACE] : NULL,
                                  plural, reader->fields[NAME]));
    }
    if (self->path)
        reader_get(reader, self->path, on_object);
    else
        reader_rest(reader, text_or(outcome->error, "the cluster does not have that kind"), false);
}

static void update(Reader *reader)
{
    const ObjectReader *self = (ObjectReader *)reader;
    g_autoptr(Arena) scratch = arena_new(256);
    if (reader_is_due(reader))
        reader_get(reader, text_or(self->path, api_of(scratch, reader)), self->path ? on_object : on_kinds);
}

static void close_reader(Reader *reader)
{
    g_free(((ObjectReader *)reader)->path);
}

const ReaderType OBJECT_READER = {
    .size = sizeof(ObjectReader), .field_count = FIELD_COUNT, .update = update, .close = close_reader};
