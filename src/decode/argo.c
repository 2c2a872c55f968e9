// Cluster Secrets, AppProjects, and Applications that nobody watches.
#include "decode/common.h"
#include "model/clues.h"

// As Go reads it: padded, and with line breaks ignored.
static bool is_base64(const char *text)
{
    size_t digits = 0, padding = 0;
    for (; *text; text++) {
        if (*text == '=')
            padding++;
        else if (!padding && (g_ascii_isalnum(*text) || *text == '+' || *text == '/'))
            digits++;
        else if (*text != '\n' && *text != '\r')
            return false;
    }
    return padding <= 2 && (digits + padding) % 4 == 0;
}

// The fields of a cluster's config, by Go's types. Any that does not fit fails the whole.
static const char *config_flaw(Arena *arena, const cJSON *config)
{
    static const struct {
        const char *path, *wanted;
        int type;
        bool is_base64;
    } FIELDS[] = {
        {.path = "username", .wanted = "text", .type = cJSON_String},
        {.path = "password", .wanted = "text", .type = cJSON_String},
        {.path = "bearerToken", .wanted = "text", .type = cJSON_String},
        {.path = "proxyUrl", .wanted = "text", .type = cJSON_String},
        {.path = "disableCompression", .wanted = "true or false", .type = cJSON_True | cJSON_False},
        {.path = "awsAuthConfig", .wanted = "an object", .type = cJSON_Object},
        {.path = "execProviderConfig", .wanted = "an object", .type = cJSON_Object},
        {.path = "execProviderConfig.args", .wanted = "a list", .type = cJSON_Array},
        {.path = "execProviderConfig.env", .wanted = "an object", .type = cJSON_Object},
        {.path = "tlsClientConfig", .wanted = "an object", .type = cJSON_Object},
        {.path = "tlsClientConfig.insecure", .wanted = "true or false", .type = cJSON_True | cJSON_False},
        {.path = "tlsClientConfig.serverName", .wanted = "text", .type = cJSON_String},
        {.path = "tlsClientConfig.caData", .wanted = "base64", .type = cJSON_String, .is_base64 = true},
        {.path = "tlsClientConfig.certData", .wanted = "base64", .type = cJSON_String, .is_base64 = true},
        {.path = "tlsClientConfig.keyData", .wanted = "base64", .type = cJSON_String, .is_base64 = true},
    };
    if (!cJSON_IsObject(config) && !cJSON_IsNull(config))
        return "config is not a JSON object";
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++) {
        const cJSON *field = json_at(config, FIELDS[i].path);
        if (json_has(field, "") &&
            (!(field->type & FIELDS[i].type) || (FIELDS[i].is_base64 && !is_base64(field->valuestring))))
            return arena_printf(arena, "%s in config is not %s", FIELDS[i].path, FIELDS[i].wanted);
    }
    return NULL;
}

void *decode_cluster(const Decoding *decoding)
{
    const cJSON *object = decoding->object;
    ClusterSecret *cluster = DECODE_RECORD(ClusterSecret, 192, object);
    if (!cluster)
        return NULL;
    Arena *arena = cluster->record.arena;
    g_autoptr(Arena) scratch = arena_new(4 * KIB);
    char *server = decode_base64(scratch, text_or(json_text(object, "data.server"), ""));
    for (size_t size = strlen(server); size && server[size - 1] == '/';)
        server[--size] = '\0';
    const char *pin = decode_base64(scratch, json_text(object, "data.shard"));
    const char *config = decode_base64(scratch, json_text(object, "data.config"));
    g_autoptr(cJSON) parsed = config ? cJSON_ParseWithOpts(config, NULL, true) : NULL;

    cluster->id = text_or(json_keep(arena, object, "metadata.uid"), "");
    cluster->server = text_keep(arena, server);
    cluster->name = text_keep(arena, decode_base64(scratch, json_text(object, "data.name")));
    cluster->pin = text_to_int(pin);
    cluster->pin_text = pin ? text_keep(arena, arena_own(scratch, g_strescape(pin, NULL), g_free)) : NULL;
    cluster->skipped = text_is_true(decode_annotation(object, SKIP_ANNOTATION));
    cluster->flaw = text_is_empty(config) ? NULL : config_flaw(arena, parsed);
    return cluster;
}

void *decode_project(const Decoding *decoding)
{
    Project *project = DECODE_RECORD(Project, 128, decoding->object);
    if (!project)
        return NULL;
    Arena *arena = project->record.arena;
    GPtrArray *windows = arena_list(arena);
    JSON_EACH (entry, decoding->object, "spec.syncWindows") {
        SyncWindow *window = ARENA_NEW(arena, SyncWindow, 1);
        *window = (SyncWindow){
            .kind = json_keep(arena, entry, "kind"),
            .schedule = text_or(json_keep(arena, entry, "schedule"), ""),
            .duration = text_or(json_keep(arena, entry, "duration"), ""),
            .time_zone = json_keep(arena, entry, "timeZone"),
            .applications = decode_texts(arena, entry, "applications"),
            .namespaces = decode_texts(arena, entry, "namespaces"),
            .clusters = decode_texts(arena, entry, "clusters"),
            .manual_sync = json_is_true(entry, "manualSync"),
            .match_all = json_is_true(entry, "andOperator"),
        };
        g_ptr_array_add(windows, window);
    }
    project->windows = windows;
    project->edited_at = decode_edited_at(decoding->object);
    project->source_namespaces = decode_texts(arena, decoding->object, "spec.sourceNamespaces");
    project->labels = decode_pairs(arena, json_at(decoding->object, "metadata.labels"));
    return project;
}

void *decode_stray_app(const Decoding *decoding)
{
    StrayApp *app = DECODE_RECORD(StrayApp, 0, decoding->object);
    if (app)
        app->since = fmax(json_time(decoding->object, "metadata.creationTimestamp"),
                          json_time(decoding->object, "status.reconciledAt"));
    return app;
}
