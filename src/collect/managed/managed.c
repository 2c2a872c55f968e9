// Keeps a reader for each open detail, and a connection for each cluster that has a reader.
#include "collect/managed/managed.h"

#include "collect/managed/reader.h"
#include "model/argo.h"
#include "model/model.h"
#include "util/text.h"

// Going from one page to the next should not mean another login.
constexpr int LINGER_SECONDS = 2;

typedef struct {
    char *server;
    char *namespace;      // that its collector makes do with; NULL if nobody minded
    Collector *collector; // NULL at home, and with an error
    char *error;
    int readers;
    double idle_since;
} Remote;

typedef struct {
    const ReaderType *type;
    Reader *reader;
    Remote *remote;
    bool refused; // it has its error, and reads nothing
} Opened;

struct Managed {
    Connection *home;
    ClusterOpener *open;
    void *context;
    GPtrArray *remotes;
    GHashTable *opened; // by key
};

static void close_remote(void *data)
{
    Remote *remote = data;
    collector_free(remote->collector);
    g_free(remote->error);
    g_free(remote->namespace);
    g_free(remote->server);
    g_free(remote);
}

static void close_opened(void *data)
{
    Opened *opened = data;
    Reader *reader = opened->reader;
    connection_cancel(reader->cluster, &reader->request);
    if (opened->type->close)
        opened->type->close(reader);
    connection_remove(reader->home, KIND_DETAIL, reader->key);
    opened->remote->readers--;
    opened->remote->idle_since = connection_now(reader->home);
    connection_wake(reader->home);
    g_strfreev(reader->fields - 1);
    g_free(reader->key);
    g_free(reader);
    g_free(opened);
}

Managed *managed_new(Connection *home, ClusterOpener *open, void *context)
{
    Managed *managed = g_new(Managed, 1);
    *managed = (Managed){.home = home,
                         .open = open,
                         .context = context,
                         .remotes = g_ptr_array_new_with_free_func(close_remote),
                         .opened = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, close_opened)};
    return managed;
}

void managed_free(Managed *managed)
{
    g_hash_table_unref(managed->opened);
    g_ptr_array_unref(managed->remotes);
    g_free(managed);
}

static void wake_home(void *home)
{
    connection_wake(home);
}

// A name that two clusters have must not choose a context for either.
static const char *name_of_server(const Managed *managed, const char *server)
{
    const GPtrArray *clusters = model_list(managed->home->model, KIND_CLUSTER);
    const char *name = NULL;
    EACH (const ClusterSecret, cluster, clusters)
        if (!name && text_is(cluster->server, server))
            name = cluster->name;
    EACH (const ClusterSecret, cluster, clusters)
        if (text_is(cluster->name, name) && !text_is(cluster->server, server))
            return NULL;
    return name;
}

static void connect_to(const Managed *managed, Remote *remote)
{
    g_autoptr(GError) error = NULL;
    Backend *backend =
        managed->open(managed->context, remote->server, name_of_server(managed, remote->server), &error);
    if (!backend) {
        remote->error = g_strdup(error->message);
        return;
    }
    const CollectorOptions options = {
        .identity = {.context = backend->context,
                     .namespace = text_or(remote->namespace, text_or(backend->namespace, "default")),
                     .read_only = "argotop writes to no managed cluster",
                     .watching_since = connection_now(managed->home)},
        .interval = managed->home->interval,
        .updated = wake_home,
        .context = managed->home};
    remote->collector = collector_new(backend, &options);
}

static Remote *find_remote(Managed *managed, const char *server, const char *namespace)
{
    EACH (Remote, remote, managed->remotes)
        if (text_is(remote->server, server) && (!namespace || text_is(remote->namespace, namespace)))
            return remote;
    Remote *remote = g_new0(Remote, 1);
    remote->server = g_strdup(server);
    remote->namespace = g_strdup(namespace);
    if (!text_is(server, IN_CLUSTER_SERVER))
        connect_to(managed, remote);
    g_ptr_array_add(managed->remotes, remote);
    return remote;
}

static void open_detail(Managed *managed, const char *key)
{
    static const ReaderType *const TYPES[] = {[DETAIL_OBJECT] = &OBJECT_READER,
                                              [DETAIL_EVENTS] = &EVENTS_READER,
                                              [DETAIL_LOG] = &LOG_READER,
                                              [DETAIL_SCALERS] = &SCALERS_READER};
    const ReaderType *type = TYPES[detail_type(key)];
    char **lines = g_strsplit(strchr(key, ':') + 1, "\n", -1);
    const bool well_formed = g_strv_length(lines) == type->field_count + 1;
    Remote *remote = find_remote(managed, lines[0], type == &SCALERS_READER ? lines[1] : NULL);
    Reader *reader = g_malloc0(type->size);
    *reader = (Reader){.home = managed->home,
                       .cluster = remote->collector ? collector_connection(remote->collector) : managed->home,
                       .collector = remote->collector,
                       .key = g_strdup(key),
                       .fields = lines + 1};
    Opened *opened = g_new(Opened, 1);
    const char *refusal = well_formed ? remote->error : "no name has a line break";
    *opened = (Opened){.type = type, .reader = reader, .remote = remote, .refused = refusal != NULL};
    remote->readers++;
    g_hash_table_insert(managed->opened, reader->key, opened);
    if (refusal)
        reader_rest(reader, refusal, false);
    connection_wake(managed->home);
}

static gboolean is_unwanted(void *key, void *, void *keys)
{
    return !g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL);
}

void managed_show(Managed *managed, const GPtrArray *keys)
{
    g_hash_table_foreach_remove(managed->opened, is_unwanted, (GPtrArray *)keys);
    // The config file may choose a context by the cluster's name, so that has to be known first.
    if (model_source(managed->home->model, KIND_CLUSTER)->state == SOURCE_LOADING)
        return;
    EACH (const char, key, keys)
        if (detail_type(key) >= DETAIL_OBJECT && !g_hash_table_contains(managed->opened, key))
            open_detail(managed, key);
}

void managed_update(Managed *managed)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, managed->opened);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        const Opened *opened = value;
        if (!opened->refused)
            opened->type->update(opened->reader);
    }
    for (guint i = managed->remotes->len; i-- > 0;) {
        const Remote *remote = managed->remotes->pdata[i];
        if (!remote->readers && connection_due(managed->home, remote->idle_since + LINGER_SECONDS))
            g_ptr_array_remove_index(managed->remotes, i);
    }
}

Detail *reader_new_detail(const Reader *reader)
{
    Detail *detail = RECORD_NEW(Detail, 256, NULL, reader->key);
    detail->context =
        reader->collector ? text_keep(detail->record.arena, reader->cluster->backend->context) : NULL;
    return detail;
}

void reader_put(const Reader *reader, Detail *detail)
{
    connection_put(reader->home, KIND_DETAIL, detail);
}

bool reader_is_due(Reader *reader)
{
    if (reader->request || !connection_due(reader->home, reader->due_at))
        return false;
    reader->asked_at = connection_now(reader->home);
    return true;
}

void reader_get(Reader *reader, const char *path, JsonDone *done)
{
    reader->request =
        connection_json(reader->cluster, &(ApiRequest){.method = HTTP_GET, .path = path}, done, reader);
}

void reader_rest(Reader *reader, const char *error, bool missing)
{
    const double now = connection_now(reader->home);
    reader->request = 0;
    reader->failures = error && !missing ? reader->failures + 1 : 0;
    reader->due_at =
        now + fmax(reader->home->interval, rest_seconds(now - reader->asked_at, reader->failures));
    connection_wake(reader->home);
    if (!error)
        return;
    Detail *detail = reader_new_detail(reader);
    detail->error = text_keep(detail->record.arena, error);
    detail->missing = missing;
    reader_put(reader, detail);
}
