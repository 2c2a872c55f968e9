// Reads the clusters, users and contexts of kubeconfig files as kubectl does.
#include "backend/live/auth/kubeconfig.h"

#include "backend/live/address.h"
#include "backend/live/auth/file_cache.h"
#include "util/text.h"
#include "util/yaml_read.h"

#define EXEC_GROUP "client.authentication.k8s.io"

Kubeconfig kubeconfig_empty(Arena *arena)
{
    return (Kubeconfig){.arena = arena,
                        .clusters = arena_map(arena),
                        .users = arena_map(arena),
                        .contexts = arena_map(arena),
                        .current_context = NULL};
}

static bool merge_list(Arena *arena, GHashTable *merged, const cJSON *root, KubeconfigEntry like,
                       GError **error)
{
    const char *plural = arena_printf(arena, "%ss", like.kind);
    if (json_has(root, plural) && !cJSON_IsArray(json_at(root, plural)))
        return yaml_fail(error, json_at(root, plural), "%s must be a list", plural);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    JSON_EACH (item, root, plural) {
        KubeconfigEntry *entry = ARENA_NEW(arena, KubeconfigEntry, 1);
        *entry = like;
        entry->name = text_or(yaml_text(json_at(item, "name")), "");
        entry->fields = json_at(item, like.kind);
        if (!cJSON_IsObject(item) || (json_has(item, like.kind) && !cJSON_IsObject(entry->fields)))
            return yaml_fail(error, item, "expected a %s with the keys name and %s", like.kind, like.kind);
        if (!g_hash_table_add(seen, (char *)entry->name))
            return yaml_fail(error, item, "a second %s is named \"%s\"", like.kind, entry->name);
        if (!g_hash_table_contains(merged, entry->name))
            g_hash_table_insert(merged, (char *)entry->name, entry);
    }
    return true;
}

static bool merge_document(Kubeconfig *into, const cJSON *root, const char *file, GError **error)
{
    Arena *arena = into->arena;
    const bool is_config =
        cJSON_IsObject(root) && text_is(text_or(json_text(root, "kind"), "Config"), "Config");
    if (!is_config && !cJSON_IsNull(root))
        return fail(error, "this is not a kubeconfig");
    if (text_is_empty(into->current_context))
        into->current_context = yaml_text(json_at(root, "current-context"));
    return merge_list(arena, into->clusters, root,
                      (KubeconfigEntry){.arena = arena, .file = file, .kind = "cluster"}, error) &&
           merge_list(arena, into->users, root,
                      (KubeconfigEntry){.arena = arena, .file = file, .kind = "user"}, error) &&
           merge_list(arena, into->contexts, root,
                      (KubeconfigEntry){.arena = arena, .file = file, .kind = "context"}, error);
}

bool kubeconfig_merge(Kubeconfig *kubeconfig, const char *path, GError **error)
{
    const cJSON *root = file_cache_load(kubeconfig->arena, path, error);
    if (!root)
        return false;
    const bool merged = merge_document(kubeconfig, root, arena_strdup(kubeconfig->arena, path), error);
    if (!merged)
        g_prefix_error(error, "%s: ", path);
    return merged;
}

G_GNUC_PRINTF(2, 3) static void complain(KubeconfigEntry *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!entry->problem)
        entry->problem = arena_vprintf(entry->arena, format, arguments);
    va_end(arguments);
}

static bool check(const KubeconfigEntry *entry, GError **error)
{
    return !entry->problem ||
           fail(error, "%s: %s \"%s\": %s", entry->file, entry->kind, entry->name, entry->problem);
}

// NULL if the field is missing or, with a complaint, of another type.
static const cJSON *field(KubeconfigEntry *entry, const char *path, cJSON_bool (*is)(const cJSON *),
                          const char *type)
{
    const cJSON *node = json_at(entry->fields, path);
    if (json_has(node, "") && !is(node))
        complain(entry, "%s on line %d must be %s", path, yaml_line(node), type);
    return is(node) ? node : NULL;
}

static cJSON_bool is_scalar(const cJSON *node)
{
    return yaml_text(node) != NULL;
}

static const char *copy_text(const KubeconfigEntry *entry, const cJSON *node)
{
    return arena_strdup(entry->arena, text_or(yaml_text(node), ""));
}

// Empty counts as missing.
static const char *text_field(KubeconfigEntry *entry, const char *path)
{
    return text_or(copy_text(entry, field(entry, path, is_scalar, "text")), NULL);
}

static bool flag_field(KubeconfigEntry *entry, const char *path)
{
    return cJSON_IsTrue(field(entry, path, cJSON_IsBool, "true or false"));
}

static const cJSON *list_field(KubeconfigEntry *entry, const char *path)
{
    return field(entry, path, cJSON_IsArray, "a list");
}

const char *kubeconfig_path(const KubeconfigEntry *entry, const char *path)
{
    if (g_path_is_absolute(path))
        return path;
    g_autofree char *folder = g_path_get_dirname(entry->file);
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    return arena_own(entry->arena, g_canonicalize_filename(path, absolute), g_free);
}

// Reads `name`, a file, or `name`-data, which is base64.
static CredentialSource pem_field(KubeconfigEntry *entry, const char *name)
{
    const char *file = text_field(entry, name);
    const char *data = text_field(entry, arena_printf(entry->arena, "%s-data", name));
    g_autoptr(GError) error = NULL;
    CredentialSource pem = {};
    if (file && data) {
        complain(entry, "%s and %s-data exclude each other", name, name);
    } else if (file) {
        pem.file = kubeconfig_path(entry, file);
        pem.text = config_read_file(entry->arena, pem.file, &error);
    } else if (data) {
        pem.text = config_decode(entry->arena, data);
    }
    if (error)
        complain(entry, "%s: %s", name, error->message);
    if (pem.text && !strstr(pem.text, "-----BEGIN "))
        complain(entry, file ? "%s is not a PEM file" : "%s-data is not PEM in base64", name);
    return pem;
}

static void read_cluster(KubeconfigEntry *cluster, ApiServer *server)
{
    server->ca_pem = pem_field(cluster, "certificate-authority").text;
    server->insecure = flag_field(cluster, "insecure-skip-tls-verify");
    server->compress = !flag_field(cluster, "disable-compression");
    server->server_name = text_field(cluster, "tls-server-name");
    if (server->ca_pem && server->insecure)
        complain(cluster, "insecure-skip-tls-verify and a certificate authority exclude each other");
    if (server->server_name && !address_is_host(server->server_name))
        complain(cluster, "tls-server-name is not a host name");

    const char *url = text_field(cluster, "server");
    g_autoptr(GError) error = NULL;
    if (!url)
        complain(cluster, "it has no server");
    else if (!address_resolve(cluster->arena, server, url, text_field(cluster, "proxy-url"), &error))
        complain(cluster, "%s", error->message);
}

const cJSON *kubeconfig_exec_extension(const KubeconfigEntry *cluster)
{
    return json_at(json_find(cluster->fields, "extensions", "name", EXEC_GROUP "/exec"), "extension");
}

static const char *describe_cluster(const KubeconfigEntry *cluster, const ApiServer *server)
{
    g_autoptr(cJSON) info = cJSON_CreateObject();
    static const char *const COPIED[] = {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url",
                                         "disable-compression"};
    for (size_t i = 0; i < G_N_ELEMENTS(COPIED); i++)
        if (json_has(cluster->fields, COPIED[i]))
            cJSON_AddItemToObject(info, COPIED[i],
                                  cJSON_Duplicate(json_at(cluster->fields, COPIED[i]), true));
    if (server->ca_pem)
        cJSON_AddStringToObject(info, "certificate-authority-data",
                                config_encode(cluster->arena, server->ca_pem));
    const cJSON *extension = kubeconfig_exec_extension(cluster);
    if (json_has(extension, ""))
        cJSON_AddItemToObject(info, "config", cJSON_Duplicate(extension, true));
    return json_print(cluster->arena, info);
}

static InteractiveMode read_mode(KubeconfigEntry *user, const char *api_version)
{
    const char *mode = text_field(user, "exec.interactiveMode");
    if (text_is(mode, "Never"))
        return INTERACTIVE_NEVER;
    if (text_is(mode, "Always"))
        return INTERACTIVE_ALWAYS;
    if (mode ? !text_is(mode, "IfAvailable") : text_is(api_version, EXEC_GROUP "/v1"))
        complain(user, "exec.interactiveMode must be Never, IfAvailable or Always");
    return INTERACTIVE_IF_AVAILABLE;
}

static ExecConfig *read_exec(KubeconfigEntry *user)
{
    ExecConfig *exec = ARENA_NEW(user->arena, ExecConfig, 1);
    exec->api_version = text_field(user, "exec.apiVersion");
    if (!text_is(exec->api_version, EXEC_GROUP "/v1") && !text_is(exec->api_version, EXEC_GROUP "/v1beta1"))
        complain(user, "exec.apiVersion must be " EXEC_GROUP "/v1 or " EXEC_GROUP "/v1beta1");
    exec->mode = read_mode(user, exec->api_version);
    exec->install_hint = text_field(user, "exec.installHint");

    const char *command = text_field(user, "exec.command");
    if (!command)
        complain(user, "exec has no command");
    exec->argv = arena_list(user->arena);
    g_ptr_array_add(exec->argv, (char *)(text_has(command, "/") ? kubeconfig_path(user, command) : command));
    JSON_EACH (word, list_field(user, "exec.args"), "")
        g_ptr_array_add(exec->argv, (char *)copy_text(user, word));
    g_ptr_array_add(exec->argv, NULL);

    exec->env = arena_map(user->arena);
    JSON_EACH (variable, list_field(user, "exec.env"), "") {
        const char *name = copy_text(user, json_at(variable, "name"));
        const char *value = copy_text(user, json_at(variable, "value"));
        if (text_is_empty(name) || strchr(name, '='))
            complain(user, "the variable on line %d needs a name without \"=\"", yaml_line(variable));
        else
            g_hash_table_insert(exec->env, (char *)name, (char *)value);
    }
    return exec;
}

static CredentialSource read_token(KubeconfigEntry *user)
{
    CredentialSource token = {.text = text_field(user, "token")};
    const char *file = text_field(user, "tokenFile");
    if (file) {
        g_autoptr(GError) error = NULL;
        token.file = kubeconfig_path(user, file);
        token.text = text_or(config_read_file(user->arena, token.file, &error), token.text);
        if (!token.text)
            complain(user, "tokenFile: %s", error ? error->message : "the file is empty");
    }
    return token;
}

static const OidcConfig *read_provider(KubeconfigEntry *user)
{
    const char *provider = text_field(user, "auth-provider.name");
    if (provider && json_has(user->fields, "exec"))
        complain(user, "auth-provider and exec exclude each other");
    if (provider && !text_is(provider, "oidc"))
        complain(user, "the auth-provider %s is no longer supported; use its exec plugin", provider);
    if (!provider)
        return NULL;
    OidcConfig *oidc = ARENA_NEW(user->arena, OidcConfig, 1);
    *oidc = (OidcConfig){.file = arena_strdup(user->arena, user->file),
                         .user = arena_strdup(user->arena, user->name),
                         .issuer = text_field(user, "auth-provider.config.idp-issuer-url"),
                         .client_id = text_field(user, "auth-provider.config.client-id"),
                         .id_token = text_field(user, "auth-provider.config.id-token")};
    return oidc;
}

static void read_identity(KubeconfigEntry *user, const KubeconfigEntry *cluster, Config *config)
{
    Identity *identity = &config->identity;
    identity->token = read_token(user);
    const OidcConfig *oidc = read_provider(user);
    identity->oidc = identity->token.text ? NULL : oidc;
    identity->certificate = pem_field(user, "client-certificate");
    if (identity->certificate.text)
        identity->key = pem_field(user, "client-key");
    if (identity->certificate.text && !identity->key.text)
        complain(user, "a client certificate needs client-key or client-key-data");

    const char *name = text_field(user, "username"), *password = text_field(user, "password");
    if ((name || password) && (identity->token.text || oidc))
        complain(user, "a token and a user name with a password exclude each other");
    if (name)
        identity->basic =
            config_encode(user->arena, arena_printf(user->arena, "%s:%s", name, text_or(password, "")));

    if (!field(user, "exec", cJSON_IsObject, "a map"))
        return;
    ExecConfig *exec = read_exec(user);
    if (flag_field(user, "exec.provideClusterInfo"))
        exec->cluster_json = describe_cluster(cluster, &config->server);
    if (!identity->token.text && !identity->basic && !identity->certificate.text)
        identity->exec = exec;
}

static void read_impersonation(KubeconfigEntry *user, Impersonation *as)
{
    as->user = text_field(user, "as");
    as->uid = text_field(user, "as-uid");
    as->groups = list_field(user, "as-groups");
    as->extra = field(user, "as-user-extra", cJSON_IsObject, "a map");
}

// A copy, from which texts are read into the arena. NULL if there is none of that name.
static KubeconfigEntry *open_entry(Arena *arena, GHashTable *entries, const char *name)
{
    const KubeconfigEntry *found = g_hash_table_lookup(entries, text_or(name, ""));
    if (!found)
        return NULL;
    KubeconfigEntry *entry = ARENA_NEW(arena, KubeconfigEntry, 1);
    *entry = *found;
    entry->arena = arena;
    return entry;
}

bool kubeconfig_read_context(Arena *arena, const Kubeconfig *kubeconfig, Config *config, Impersonation *as,
                             GError **error)
{
    KubeconfigEntry *context = open_entry(arena, kubeconfig->contexts, config->context);
    config->namespace = text_or(text_field(context, "namespace"), "default");
    const char *cluster_name = text_or(text_field(context, "cluster"), "");
    KubeconfigEntry *cluster = open_entry(arena, kubeconfig->clusters, cluster_name);
    KubeconfigEntry *user = open_entry(arena, kubeconfig->users, text_field(context, "user"));
    if (!cluster)
        complain(context, "no cluster is named \"%s\"", cluster_name);
    if (!check(context, error) || !cluster)
        return false;

    read_cluster(cluster, &config->server);
    if (user)
        read_impersonation(user, as);
    // Credentials are never sent in the clear.
    if (user && config->server.tls)
        read_identity(user, cluster, config);
    return check(cluster, error) && (!user || check(user, error));
}
