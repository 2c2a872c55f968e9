// Finds the user's own context for a cluster that Argo CD manages.
#include "engine/parts.h"
#include "util/text.h"

static const char *named_context(const InstallationOptions *options, const char *server, const char *name)
{
    GHashTable *contexts = options->cluster_contexts;
    const char *by_server = contexts ? g_hash_table_lookup(contexts, server) : NULL;
    return by_server || !contexts || !name ? by_server : g_hash_table_lookup(contexts, name);
}

static const char *matching_context(Arena *arena, const InstallationOptions *options, const char *server,
                                    const char *name, GError **error)
{
    const GPtrArray *found = live_contexts_of_server(arena, &options->live, server, error);
    if (!found || found->len == 1)
        return found ? found->pdata[0] : NULL;
    g_autoptr(cJSON) key = cJSON_CreateString(server);
    fail(error, "%s. Name the one for it in %s: cluster-contexts: {%s: CONTEXT}",
         found->len ? arena_printf(arena, "the contexts %s all have the server of %s, and differ",
                                   text_join(arena, found, 4), text_or(name, server))
                    : arena_printf(arena, "no context of yours has the server of %s", text_or(name, server)),
         text_or(options->config_path, "the config file"), json_print(arena, key));
    return NULL;
}

Backend *open_managed_cluster(void *context, const char *server, const char *name, GError **error)
{
    const Installation *installation = context;
    Backend *home = installation_backend(installation);
    if (home->ops->stage) {
        Backend *backend = demo_open_managed(home, server);
        if (!backend)
            fail(error, "the demo has no cluster at %s", server);
        return backend;
    }
    g_autoptr(Arena) scratch = arena_new(KIB);
    LiveOptions live = installation->options.live;
    live.background = false;
    const char *named = named_context(&installation->options, server, name);
    live.context = named ? named : matching_context(scratch, &installation->options, server, name, error);
    Backend *backend = live.context ? live_open(installation->loop, &live, error) : NULL;
    if (!backend && named)
        g_prefix_error(error, "cluster-contexts names %s for %s: ", named, text_or(name, server));
    return backend;
}
