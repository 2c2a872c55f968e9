// Reads the Secrets that the controller's settings refer to, one by one: they are not watched.
#include "collect/watch/secrets.h"

#include "analysis/fleet/settings.h"
#include "decode/objects.h"
#include "model/model.h"
#include "util/text.h"

constexpr int RETRY_SECONDS = 30;

struct Secrets {
    Connection *connection;
    Handle request;
    char *name; // of the one being read
    bool optional;
    uint64_t expired;     // a Secret that is no newer than this serial is read again
    double newest_pod_at; // when the newest pod of Argo CD had started, as of this round
    SourceState state;    // of this round
    char *error;
    double retry_at;
};

Secrets *secrets_new(Connection *connection)
{
    Secrets *secrets = g_new(Secrets, 1);
    *secrets = (Secrets){.connection = connection, .state = SOURCE_OK};
    return secrets;
}

void secrets_free(Secrets *secrets)
{
    g_free(secrets->name);
    g_free(secrets->error);
    g_free(secrets);
}

void secrets_expire(Secrets *secrets)
{
    secrets->expired = model_serial(secrets->connection->model);
    secrets->state = SOURCE_OK;
    g_clear_pointer(&secrets->error, g_free);
}

static const char *first_outdated(const Secrets *secrets, const GPtrArray *references)
{
    EACH (const Reference, reference, references) {
        const KeyValues *secret =
            snapshot_get_named(connection_peek(secrets->connection), KIND_SECRET, reference->object);
        if (!secret || secret->record.serial <= secrets->expired)
            return reference->object;
    }
    return NULL;
}

bool secrets_are_current(const Secrets *secrets, const GPtrArray *references)
{
    return !first_outdated(secrets, references);
}

static void on_secret(void *context, const cJSON *object, const Outcome *outcome)
{
    Secrets *secrets = context;
    Model *model = secrets->connection->model;
    secrets->request = 0;
    connection_wake(secrets->connection);
    // One that cannot be read is kept as empty: Redis may not ask for a password at all.
    KeyValues *secret = RECORD_NEW(KeyValues, 256, model_namespace(model), secrets->name);
    decode_secret(secret, object);
    secret->unreadable = !object && !(secrets->optional && state_of_failure(outcome) == SOURCE_ABSENT);
    if (secret->unreadable && !secrets->error) {
        secrets->state = state_of_failure(outcome);
        secrets->error = g_strdup(outcome->error);
        secrets->retry_at = connection_now(secrets->connection) + RETRY_SECONDS;
    }
    connection_put(secrets->connection, KIND_SECRET, secret);
    // A command waits while the source is loading, so that lasts until the last setting is there.
    secrets_update(secrets);
    if (!secrets->request)
        model_report(model, KIND_SECRET, secrets->state, secrets->error);
}

void secrets_read(Secrets *secrets, const GPtrArray *references)
{
    Model *model = secrets->connection->model;
    const char *name = first_outdated(secrets, references);
    if (!name || secrets->request)
        return;
    g_free(secrets->name);
    secrets->name = g_strdup(name);
    secrets->optional = true;
    EACH (const Reference, reference, references)
        secrets->optional &= reference->optional || !text_is(reference->object, name);
    if (model_source(model, KIND_SECRET)->state == SOURCE_UNASKED)
        model_report(model, KIND_SECRET, SOURCE_LOADING, NULL);
    g_autoptr(Arena) scratch = arena_new(256);
    const ApiRequest request = {.method = HTTP_GET,
                                .path = api_path(scratch, CORE_API, model_namespace(model), "secrets", name)};
    secrets->request = connection_json(secrets->connection, &request, on_secret, secrets);
}

void secrets_update(Secrets *secrets)
{
    Model *model = secrets->connection->model;
    if (secrets->request || !connection_needs(secrets->connection, KIND_CONFIGMAP))
        return;
    g_autoptr(Arena) scratch = arena_new(KIB);
    const Workload *workload = find_workload(model_peek(model), COMPONENT_CONTROLLER);
    Lookup lookup = {.arena = scratch,
                     .snapshot = model_peek(model),
                     .container = workload ? &workload->container : NULL,
                     .secrets = arena_list(scratch)};
    controller_settings(&lookup);
    double newest_pod_at = secrets->newest_pod_at;
    EACH (const Pod, pod, model_list(model, KIND_POD)) {
        newest_pod_at = fmax(newest_pod_at, pod->component ? pod->started_at : NAN);
        if (pod->component != COMPONENT_CONTROLLER)
            continue;
        lookup.container = &pod->container;
        controller_settings(&lookup);
    }
    // A pod that starts reads them afresh, Redis' password too, and so must we.
    const bool restarted = newest_pod_at > secrets->newest_pod_at;
    secrets->newest_pod_at = newest_pod_at;
    if (restarted ||
        (lookup.secrets->len && secrets->error && connection_due(secrets->connection, secrets->retry_at)))
        secrets_expire(secrets);
    secrets_read(secrets, lookup.secrets);
}
