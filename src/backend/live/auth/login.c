// The process's table of logins.
#include "backend/live/auth/login.h"

#include "util/text.h"

// Seconds.
constexpr int SHORTEST_LIFE = 1;

static GHashTable *shared_logins; // by key

static void add_to_key(GString *key, const char *text)
{
    g_string_append_printf(key, "%zu:%s", strlen(text_or(text, "")), text_or(text, ""));
}

// All that the plugin is given. client-go shares its plugins' credentials by the same rule.
static void add_exec_to_key(GString *key, const ExecConfig *exec)
{
    g_string_append_printf(key, "exec %d %u ", exec->mode, exec->argv->len);
    EACH (const char, word, exec->argv)
        add_to_key(key, word);
    add_to_key(key, exec->api_version);
    add_to_key(key, exec->cluster_json);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(exec->env), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        add_to_key(key, name->data);
        add_to_key(key, g_hash_table_lookup(exec->env, name->data));
    }
}

static char *key_of(const Identity *identity)
{
    GString *key = g_string_new(NULL);
    if (identity->exec)
        add_exec_to_key(key, identity->exec);
    if (identity->oidc) {
        add_to_key(key, identity->oidc->file);
        add_to_key(key, identity->oidc->user);
        add_to_key(key, identity->oidc->id_token);
        add_to_key(key, identity->oidc->issuer);
        add_to_key(key, identity->certificate.text);
    }
    return g_string_free(key, key->len == 0);
}

static void free_login(void *data)
{
    Login *login = data;
    g_ptr_array_unref(login->members);
    arena_free(login->arena);
    g_free(login->failure);
    g_free(login->key);
    g_free(login);
}

Login *login_join(const Identity *identity, Credentials *member)
{
    if (!shared_logins)
        shared_logins = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_login);
    g_autofree char *key = key_of(identity);
    Login *login = key ? g_hash_table_lookup(shared_logins, key) : NULL;
    if (!login) {
        login = g_new(Login, 1);
        *login = (Login){.key = g_steal_pointer(&key), .members = g_ptr_array_new()};
        if (login->key)
            g_hash_table_insert(shared_logins, login->key, login);
    }
    g_ptr_array_add(login->members, member);
    return login;
}

static gboolean is_of_no_use(void *, void *value, void *)
{
    const Login *login = value;
    // Opening a backend again in the background is no reason to cut a rest short.
    const double until = fmax(login->good_until, login->detached ? login->rest_until : 0);
    return login->members->len == 0 && ev_time() >= until;
}

void login_leave(Login *login, Credentials *member)
{
    g_ptr_array_remove(login->members, member);
    if (!login->key)
        free_login(login);
    g_hash_table_foreach_remove(shared_logins, is_of_no_use, NULL);
}

void login_forget_failure(Login *login)
{
    g_clear_pointer(&login->failure, g_free);
    login->pause = login->rest_until = 0;
}

void login_succeed(Login *login, Arena *arena, Credential credential)
{
    login_forget_failure(login);
    arena_free(login->arena);
    login->arena = arena;
    login->current = credential;
    login->generation++;
    login->good_until = fmax(credential.expires, ev_time() + SHORTEST_LIFE);
}

void login_fail(Login *login, ErrorKind kind, const char *error, LoginPauses pauses)
{
    g_autoptr(Arena) scratch = arena_new(0);
    g_free(login->failure);
    login->failure = g_strdup(text_keep(scratch, error));
    login->failure_kind = kind;
    login->pause = CLAMP(2 * login->pause, pauses.first, pauses.longest);
    login->rest_until = ev_time() + login->pause;
}
