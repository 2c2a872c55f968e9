// Opens the backend that the options name, and decides whether it may be written to.
#include "collect/redis/target.h"
#include "engine/parts.h"
#include "util/text.h"

static bool runs_as_argo(const Backend *backend)
{
    static const char *const COMPONENTS[] = {"application-controller",
                                             "applicationset-controller",
                                             "notifications-controller",
                                             "argocd-server",
                                             "repo-server",
                                             "dex-server"};
    for (size_t i = 0; backend->service_account && i < G_N_ELEMENTS(COMPONENTS); i++)
        if (text_has(backend->service_account, COMPONENTS[i]) ||
            text_has(g_getenv("HOSTNAME"), COMPONENTS[i]))
            return true;
    return false;
}

static const char *read_only_reason(const InstallationOptions *options, const Backend *backend)
{
    if (options->read_only)
        return "argotop was started with --read-only";
    if (options->read_only_globs)
        EACH (const char, glob, options->read_only_globs)
            if (text_is(glob, backend->context) || text_glob(glob, backend->context))
                return "the config file makes this context read-only";
    return runs_as_argo(backend) && !options->write
               ? "argotop is read-only under Argo CD's own service account, unless given --write"
               : NULL;
}

// A printed command must reach the same cluster, whichever context is current when it is run.
static const char *context_options(Arena *arena, const LiveOptions *options, const Backend *backend)
{
    GString *words = arena_string(arena);
    if (options->kubeconfig)
        g_string_append_printf(words, " --kubeconfig %s",
                               text_shell_word(arena, text_keep(arena, options->kubeconfig)));
    if (!backend->service_account || !text_is(backend->context, "in-cluster"))
        g_string_append_printf(words, " --context %s",
                               text_shell_word(arena, text_keep(arena, backend->context)));
    return words->str;
}

Installation *installation_open(struct ev_loop *loop, const InstallationOptions *options, GError **error)
{
    DemoOptions demo = options->demo ? *options->demo : (DemoOptions){};
    demo.context = options->live.context;
    Backend *backend = options->replay ? player_open(loop, options->replay, error)
                       : options->demo ? demo_open(loop, &demo, error)
                                       : live_open(loop, &options->live, error);
    if (!backend)
        return NULL;
    g_autoptr(Arena) scratch = arena_new(0);
    const CollectorOptions collector = {
        .identity = {.context = backend->context,
                     .context_options = context_options(scratch, &options->live, backend),
                     .namespace = options->namespace,
                     .installations = options->installations,
                     .read_only = read_only_reason(options, backend),
                     .only_app = options->only_app,
                     .simulated = backend->ops->stage,
                     .watching_since = backend->ops->now(backend)},
        .redis = options->redis,
        .redis_password = options->redis_password,
        .interval = options->interval,
    };
    Installation *installation = installation_new(loop, backend, collector, options);
    if (options->replay) {
        installation->player = (Player *)backend;
        return installation;
    }
    installation->journal =
        options->journals ? journal_new(collector_connection(installation->collector)) : NULL;
    if ((options->record || options->saveable) && !recording_start(installation, error))
        g_clear_pointer(&installation, installation_close);
    return installation;
}

void installation_allow_login(Installation *installation, bool allowed)
{
    if (!installation_backend(installation)->ops->stage)
        live_set_background(installation_backend(installation), !allowed);
}

bool is_redis_address(const char *text)
{
    g_autoptr(Arena) scratch = arena_new(0);
    return redis_address(scratch, text, 1).host;
}
