// Chooses between a kubeconfig and the pod's service account, and adds impersonation.
#include "backend/live/auth/config.h"

#include "backend/live/address.h"
#include "backend/live/auth/contexts.h"
#include "util/text.h"
#include "util/yaml_read.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define POD_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"
#define POD_TOKEN POD_FOLDER "/token"
#define POD_CONTEXT "in-cluster"

constexpr int CONTEXTS_NAMED = 8;

const char *config_read_file(Arena *arena, const char *path, GError **error)
{
    char *text = g_malloc(CREDENTIAL_FILE_LIMIT + 1);
    FILE *file = fopen(path, "re");
    const size_t size = file ? fread(text, 1, CREDENTIAL_FILE_LIMIT + 1, file) : 0;
    int problem = 0;
    if (!file || ferror(file))
        problem = errno;
    else if (size > CREDENTIAL_FILE_LIMIT)
        problem = EFBIG;
    if (file)
        fclose(file);
    char *kept = problem ? NULL : g_strstrip(arena_strndup(arena, text, size));
    g_free(text);
    if (problem)
        fail(error, "%s: %s", path, g_strerror(problem));
    return kept;
}

const char *config_encode(Arena *arena, const char *text)
{
    return arena_own(arena, g_base64_encode((const guchar *)text, strlen(text)), g_free);
}

const char *config_decode(Arena *arena, const char *data)
{
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(data, &size);
    return arena_strndup(arena, (const char *)bytes, size);
}

const cJSON *config_token_claims(Arena *arena, const char *token)
{
    g_auto(GStrv) parts = g_strsplit(token, ".", 3);
    if (g_strv_length(parts) != 3)
        return NULL;
    // A JWT uses the URL alphabet, without padding.
    g_strdelimit(g_strdelimit(parts[1], "-", '+'), "_", '/');
    const char *padded = arena_printf(arena, "%s%.*s", parts[1], (int)(-strlen(parts[1]) % 4), "===");
    const char *claims = config_decode(arena, padded);
    return json_parse(arena, claims, strlen(claims));
}

const char *config_token_account(Arena *arena, const char *token)
{
    const char *subject = json_text(config_token_claims(arena, token), "sub");
    if (!subject || !g_str_has_prefix(subject, "system:serviceaccount:"))
        return NULL;
    return text_keep(arena, strrchr(subject, ':') + 1);
}

static bool is_pod_token(const char *path)
{
    struct stat given, own;
    return path && stat(path, &given) == 0 && stat(POD_TOKEN, &own) == 0 && given.st_dev == own.st_dev &&
           given.st_ino == own.st_ino;
}

// Why there is no service account to use, or NULL.
static const char *why_no_pod(void)
{
    if (text_is_empty(g_getenv("KUBERNETES_SERVICE_HOST")) ||
        text_is_empty(g_getenv("KUBERNETES_SERVICE_PORT")))
        return "KUBERNETES_SERVICE_HOST and _PORT are not set";
    return g_file_test(POD_TOKEN, G_FILE_TEST_EXISTS) ? NULL : POD_TOKEN " does not exist";
}

static bool read_pod(Arena *arena, Config *config, GError **error)
{
    config->context = POD_CONTEXT;
    g_ptr_array_add(config->contexts, (char *)POD_CONTEXT);
    const char *own_namespace = config_read_file(arena, POD_FOLDER "/namespace", NULL);
    config->namespace =
        arena_strdup(arena, text_or(g_getenv("POD_NAMESPACE"), text_or(own_namespace, "default")));
    config->identity.token =
        (CredentialSource){.text = config_read_file(arena, POD_TOKEN, error), .file = POD_TOKEN};
    if (!config->identity.token.text)
        return false;
    config->server.ca_pem = config_read_file(arena, POD_FOLDER "/ca.crt", error);
    const char *address = address_join(arena, g_getenv("KUBERNETES_SERVICE_HOST"),
                                       text_to_int(g_getenv("KUBERNETES_SERVICE_PORT")));
    const char *url = arena_printf(arena, "https://%s", address);
    return config->server.ca_pem && address_resolve(arena, &config->server, url, NULL, error);
}

// Merges the files that kubectl would, and says for an error message what they were.
static bool merge_files(Kubeconfig *kubeconfig, const char *given, const char **tried, GError **error)
{
    if (!text_is_empty(given)) {
        *tried = given;
        return kubeconfig_merge(kubeconfig, given, error);
    }
    Arena *arena = kubeconfig->arena;
    const char *list = text_or(g_getenv("KUBECONFIG"), NULL);
    const char *in_home = arena_printf(arena, "%s/.kube/config", text_or(g_getenv("HOME"), "."));
    g_auto(GStrv) paths = g_strsplit(list ? list : in_home, ":", list ? -1 : 1);
    bool found = false;
    for (char **path = paths; *path; path++) {
        struct stat status;
        if (stat(*path, &status) != 0 && errno == ENOENT)
            continue;
        found = true;
        if (!kubeconfig_merge(kubeconfig, *path, error))
            return false;
    }
    *tried = arena_printf(arena, "%s%s%s", list ? "KUBECONFIG=" : "", list ? list : in_home,
                          found ? "" : " (no such file)");
    return true;
}

static bool choose_context(Arena *arena, Arena *scratch, const LiveOptions *options, Config *config,
                           Impersonation *as, GError **error)
{
    Kubeconfig kubeconfig = kubeconfig_empty(scratch);
    const char *tried = NULL;
    if (!merge_files(&kubeconfig, options->kubeconfig, &tried, error))
        return false;
    config->contexts = contexts_all(arena, &kubeconfig);
    const char *current = text_or(kubeconfig.current_context, NULL);
    config->context = arena_strdup(arena, text_or(options->context, current));
    if (config->context && g_hash_table_contains(kubeconfig.contexts, config->context))
        return kubeconfig_read_context(arena, &kubeconfig, config, as, error);
    // The pod's own context has a name only where it is also the default.
    const char *no_pod = why_no_pod();
    if (!no_pod && !current && (!config->context || text_is(config->context, POD_CONTEXT)))
        return read_pod(arena, config, error);

    const char *choices = config->contexts->len ? text_join(arena, config->contexts, CONTEXTS_NAMED) : NULL;
    if (config->context)
        return fail(error, "no context is named \"%s\" in %s; it has %s", config->context, tried,
                    text_or(choices, "none"));
    if (choices)
        return fail(error, "%s has no current-context; pass --context with one of %s", tried, choices);
    return fail(
        error,
        "no cluster found: tried %s and a pod's service account (%s). Pass --kubeconfig FILE, or look "
        "around without a cluster: argotop --demo",
        tried, no_pod);
}

static void add_header(Arena *arena, Config *config, const char *name, const char *value)
{
    if (!text_is_empty(value))
        g_ptr_array_add(config->impersonation, arena_printf(arena, "Impersonate-%s: %s", name, value));
}

static bool impersonate(Arena *arena, const LiveOptions *options, Config *config, const Impersonation *as,
                        GError **error)
{
    config->impersonation = arena_list(arena);
    add_header(arena, config, "Uid", as->uid);
    for (const char *const *group = options->as_groups; group && *group; group++)
        add_header(arena, config, "Group", *group);
    JSON_EACH (group, options->as_groups && *options->as_groups ? NULL : as->groups, "")
        add_header(arena, config, "Group", yaml_text(group));
    JSON_EACH (extra, as->extra, "") {
        const char *name = arena_printf(arena, "Extra-%s", text_url_escape(arena, extra->string));
        JSON_EACH (value, extra, "")
            add_header(arena, config, name, yaml_text(value));
    }
    const char *user = text_or(options->as, as->user);
    if (!user && config->impersonation->len > 0)
        return fail(error, "impersonating a group, a uid or extra fields needs a user as well: pass --as");
    add_header(arena, config, "User", user);
    EACH (const char, line, config->impersonation)
        if (text_has_control(line))
            return fail(error, "a name to impersonate holds a control character");
    return true;
}

static void load(Arena *arena, const LiveOptions *options, Config *config, GError **error)
{
    g_autoptr(Arena) scratch = arena_new(0);
    Impersonation as = {};
    if (!choose_context(arena, scratch, options, config, &as, error) ||
        !impersonate(arena, options, config, &as, error))
        return;
    g_ptr_array_add(config->contexts, NULL);
    if (is_pod_token(config->identity.token.file)) {
        config->service_account =
            text_or(config_token_account(arena, config->identity.token.text), "unknown");
        // Inside the cluster, gzip costs the API server more than it saves.
        config->server.compress = false;
    }
}

// Names in a kubeconfig may hold anything.
static void *fail_safely(Arena *arena, const GError *problem, GError **error)
{
    fail(error, "%s", text_keep(arena, problem->message));
    return NULL;
}

const Config *config_load(Arena *arena, const LiveOptions *options, GError **error)
{
    Config *config = ARENA_NEW(arena, Config, 1);
    g_autoptr(GError) problem = NULL;
    load(arena, options, config, &problem);
    return problem ? fail_safely(arena, problem, error) : config;
}

const GPtrArray *config_contexts(Arena *arena, const LiveOptions *options, const char *server, GError **error)
{
    g_autoptr(Arena) scratch = arena_new(0);
    g_autoptr(GError) problem = NULL;
    Kubeconfig kubeconfig = kubeconfig_empty(scratch);
    const char *tried = NULL;
    if (!merge_files(&kubeconfig, options->kubeconfig, &tried, &problem))
        return fail_safely(scratch, problem, error);
    return server ? contexts_of_server(arena, &kubeconfig, server) : contexts_all(arena, &kubeconfig);
}
