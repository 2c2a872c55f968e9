// Plain manifests, Helm and the Operator all label the controller's workload alike. Who may not list
// workloads may still read Applications, so the usual namespaces are tried for those next.
#include "collect/watch/discovery.h"

#include "model/model.h"
#include "util/text.h"

#define CONTROLLERS "?labelSelector=app.kubernetes.io%2Fcomponent%3Dapplication-controller&resourceVersion=0"

struct Discovery {
    Connection *connection;
    Arena *arena;
    GPtrArray *guesses; // namespaces, best first; NULL stands for the whole cluster
    guint guess;
    int open_requests, failures;
    double due_at;
    bool workloads_denied;
    const char *readable; // the first guess in which Applications may be listed
    Outcome failure;
};

Discovery *discovery_new(Connection *connection)
{
    Discovery *discovery = g_new0(Discovery, 1);
    discovery->connection = connection;
    discovery->arena = arena_new(KIB);
    return discovery;
}

void discovery_free(Discovery *discovery)
{
    arena_free(discovery->arena);
    g_free(discovery);
}

static void give_up(Discovery *discovery)
{
    Connection *connection = discovery->connection;
    const char *searched = arena_printf(discovery->arena,
                                        "found no Argo CD in context %s: no application controller in any "
                                        "namespace, and no Applications; name its namespace with -n",
                                        connection_peek(connection)->context);
    const bool absent = !discovery->failure.error || state_of_failure(&discovery->failure) == SOURCE_ABSENT;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (connection_needs(connection, kind) &&
            !is_worth_waiting_for(&discovery->failure, discovery->failures + 1))
            model_report(connection->model, kind,
                         absent ? SOURCE_FAILED : state_of_failure(&discovery->failure),
                         absent ? searched : discovery->failure.error);
    discovery->due_at =
        connection_now(connection) + backoff_seconds(++discovery->failures, discovery->failure.retry_after);
}

static void settle_on(Discovery *discovery, const char *namespace)
{
    Model *model = discovery->connection->model;
    model_set_namespace(model, namespace);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (model_source(model, kind)->state != SOURCE_UNASKED)
            model_report(model, kind, SOURCE_LOADING, NULL);
}

static bool is_refusal(const Outcome *outcome)
{
    return outcome->kind == ERROR_FORBIDDEN || state_of_failure(outcome) == SOURCE_ABSENT;
}

// Keeps the failure that says most: a server that is down, else the first refusal.
static void note_failure(Discovery *discovery, const Outcome *outcome)
{
    if (!outcome->error || (discovery->failure.error && is_refusal(outcome)))
        return;
    discovery->failure = *outcome;
    discovery->failure.error = arena_strdup(discovery->arena, outcome->error);
}

static bool server_is_failing(const Discovery *discovery)
{
    return discovery->failure.error && !is_refusal(&discovery->failure);
}

static void ask(Discovery *discovery, const char *path, JsonDone *done)
{
    discovery->open_requests++;
    connection_json(discovery->connection, &(ApiRequest){.method = HTTP_GET, .path = path}, done, discovery);
}

static JsonDone on_apps;

static void try_next_guess(Discovery *discovery)
{
    Arena *arena = discovery->arena;
    if (discovery->guess < discovery->guesses->len && !server_is_failing(discovery)) {
        const char *namespace = discovery->guesses->pdata[discovery->guess];
        ask(discovery,
            arena_printf(arena, "%s?limit=1", api_path(arena, ARGO_API, namespace, "applications", NULL)),
            on_apps);
    } else if (discovery->readable && discovery->workloads_denied && !server_is_failing(discovery)) {
        settle_on(discovery, discovery->readable);
    } else {
        give_up(discovery);
    }
}

static void on_apps(void *context, const cJSON *list, const Outcome *outcome)
{
    Discovery *discovery = context;
    const char *guess = discovery->guesses->pdata[discovery->guess++];
    const cJSON *app = json_first(list, "items");
    const char *home = json_keep(discovery->arena, app,
                                 json_text(app, "status.controllerNamespace") ? "status.controllerNamespace"
                                                                              : "metadata.namespace");
    discovery->open_requests--;
    note_failure(discovery, outcome);
    if (list && !discovery->readable)
        discovery->readable = guess;
    if (home)
        settle_on(discovery, text_or(guess, home));
    else
        try_next_guess(discovery);
}

static const char *choose_installation(const Discovery *discovery, const GPtrArray *found)
{
    EACH (const char, guess, discovery->guesses)
        if (guess && g_ptr_array_find_with_equal_func((GPtrArray *)found, guess, g_str_equal, NULL))
            return guess;
    return found->pdata[0];
}

static void on_workloads(void *context, const cJSON *list, const Outcome *outcome)
{
    Discovery *discovery = context;
    discovery->workloads_denied |= outcome->kind == ERROR_FORBIDDEN;
    if (outcome->kind != ERROR_FORBIDDEN)
        note_failure(discovery, outcome);
    JSON_EACH (workload, list, "items") {
        const char *namespace = json_keep(discovery->arena, workload, "metadata.namespace");
        if (namespace)
            model_add_installation(discovery->connection->model, namespace);
    }
    if (--discovery->open_requests)
        return;
    const GPtrArray *found = connection_peek(discovery->connection)->installations;
    if (found->len)
        settle_on(discovery, choose_installation(discovery, found));
    else
        try_next_guess(discovery);
}

void discovery_update(Discovery *discovery)
{
    Connection *connection = discovery->connection;
    if (discovery->open_requests || !connection_due(connection, discovery->due_at))
        return;
    arena_reset(discovery->arena);
    *discovery = (Discovery){.connection = connection,
                             .arena = discovery->arena,
                             .guesses = arena_list(discovery->arena),
                             .failures = discovery->failures};
    const char *own = text_or(connection->backend->namespace, "default");
    const char *const guesses[] = {own, "argocd", "argo-cd", "openshift-gitops", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++)
        if (i == 0 || !text_is(guesses[i], own))
            g_ptr_array_add(discovery->guesses, (char *)guesses[i]);
    ask(discovery, APPS_API "/statefulsets" CONTROLLERS, on_workloads);
    ask(discovery, APPS_API "/deployments" CONTROLLERS, on_workloads);
}
