// Finds the issuer's token endpoint and trades the refresh token there, as client-go does.
#include "backend/live/auth/oidc_grant.h"

#include "backend/live/auth/oidc_edit.h"
#include "backend/live/auth/rewrite.h"
#include "backend/live/http/fetch.h"
#include "util/text.h"
#include "util/yaml_read.h"

#include <unistd.h>

// Seconds. An answer that is not waited for may hold the only good refresh token, so the wait is long.
constexpr int EXPIRES_EARLY = 10;
constexpr int DISCOVERY_PATIENCE = 30;
constexpr int GRANT_PATIENCE = 2 * MINUTE;
constexpr int LONGEST_LIFE = 10 * MINUTE;
constexpr int ANSWER_LIMIT = MIB;
constexpr int MOST_REDIRECTS = 10;
constexpr int SAVE_TRIES = 10;

typedef struct {
    Arena *arena;
    const OidcConfig *oidc;
    const char *stale;
    const char *text;      // of the kubeconfig, as last read
    const cJSON *settings; // the auth-provider's config in that text
    const char *ca_pem;
    ErrorKind kind; // of the error
} Grant;

typedef struct {
    long status;
    const cJSON *json;
} IssuerAnswer;

double oidc_expiry(const char *id_token)
{
    if (!id_token)
        return 0;
    g_autoptr(Arena) scratch = arena_new(0);
    const double expiry = json_number(config_token_claims(scratch, id_token), "exp");
    return isnan(expiry) ? (double)INFINITY : expiry - EXPIRES_EARLY;
}

static const char *setting(const Grant *grant, const char *name)
{
    return text_or(yaml_text(json_member(grant->settings, name)), NULL);
}

static bool read_settings(Grant *grant, GError **error)
{
    const OidcConfig *oidc = grant->oidc;
    grant->text = rewrite_read(grant->arena, oidc->file, error);
    if (!grant->text)
        return false;
    grant->settings = oidc_edit_settings(grant->arena, grant->text, oidc->user);
    return (grant->settings && text_is(setting(grant, "idp-issuer-url"), oidc->issuer) &&
            text_is(setting(grant, "client-id"), oidc->client_id)) ||
           fail(error, "%s no longer has the user \"%s\" with that issuer and client", oidc->file,
                oidc->user);
}

// Another program may have renewed it.
static bool has_good_token(const Grant *grant)
{
    const char *token = setting(grant, "id-token");
    return !text_is(token, grant->stale) && ev_time() < oidc_expiry(token);
}

// Unlike the kubeconfig's other paths, this one starts at the working folder.
static bool read_authority(Grant *grant, GError **error)
{
    const char *data = setting(grant, "idp-certificate-authority-data");
    const char *file = setting(grant, "idp-certificate-authority");
    if (!data && !file)
        return true;
    grant->ca_pem = data ? config_decode(grant->arena, data) : config_read_file(grant->arena, file, error);
    return grant->ca_pem && (text_has(grant->ca_pem, "-----BEGIN ") ||
                             fail(error, "the idp-certificate-authority is not PEM"));
}

static size_t on_body(char *bytes, size_t, size_t size, void *context)
{
    GString *body = g_string_append_len(context, bytes, (gssize)size);
    return body->len > ANSWER_LIMIT ? 0 : size;
}

// A GET if `form` is NULL. `header` is optional.
static bool ask(const Grant *grant, const char *url, const char *form, const char *header,
                IssuerAnswer *answer, GError **error)
{
    Arena *arena = grant->arena;
    ApiServer server = {};
    if (!url || g_ascii_strncasecmp(url, "https://", strlen("https://")) != 0)
        return fail(error, "%s is not an https URL", form ? "the issuer's token_endpoint" : "idp-issuer-url");
    if (!address_resolve(arena, &server, url, NULL, error))
        return false;
    GString *body = arena_string(arena);
    Transfer transfer = {.easy = net_easy(url, DISCOVERY_PATIENCE)};
    CURL *easy = arena_own(arena, transfer.easy, curl_easy_cleanup);
    struct curl_slist *headers = curl_slist_append(NULL, USER_AGENT_HEADER);
    headers = curl_slist_append(headers, text_or(header, "Authorization:"));
    net_use_tls(easy, &(TlsOptions){.ca_pem = grant->ca_pem});
    curl_easy_setopt(easy, CURLOPT_PROXY, text_or(server.proxy, ""));
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)(form ? GRANT_PATIENCE : DISCOVERY_PATIENCE));
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer.error);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, body);
    // The refresh token follows no redirect, and the discovery none that leaves https.
    if (form)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, form);
    curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, (long)!form);
    curl_easy_setopt(easy, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS_STR, "https");
    const CURLcode result = curl_easy_perform(easy);
    curl_slist_free_all(headers);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &answer->status);
    answer->json = json_parse(arena, body->str, body->len);
    return !result || fail(error, "%s", net_describe_failure(arena, &transfer, result, server.url));
}

static bool discover(Grant *grant, const char **endpoint, GError **error)
{
    const char *issuer = text_or(grant->oidc->issuer, "");
    const int size = (int)strlen(issuer) - g_str_has_suffix(issuer, "/");
    const char *url = arena_printf(grant->arena, "%.*s/.well-known/openid-configuration", size, issuer);
    IssuerAnswer answer = {};
    if (!read_authority(grant, error) || !ask(grant, url, NULL, NULL, &answer, error))
        return false;
    *endpoint = json_text(answer.json, "token_endpoint");
    return answer.status == HTTP_OK ||
           fail(error, "the issuer's discovery document answered HTTP %ld", answer.status);
}

static bool is_refusal(const IssuerAnswer *answer)
{
    return answer->status == HTTP_BAD_REQUEST || answer->status == HTTP_UNAUTHORIZED ||
           answer->status == HTTP_FORBIDDEN;
}

// Issuers want the client named either in a header or in the form, and client-go tries them in this order.
static bool trade(const Grant *grant, const char *endpoint, IssuerAnswer *answer, GError **error)
{
    Arena *arena = grant->arena;
    const char *client = text_url_escape(arena, text_or(grant->oidc->client_id, ""));
    const char *secret = text_url_escape(arena, text_or(setting(grant, "client-secret"), ""));
    const char *form = arena_printf(arena, "grant_type=refresh_token&refresh_token=%s",
                                    text_url_escape(arena, setting(grant, "refresh-token")));
    const char *basic = config_encode(arena, arena_printf(arena, "%s:%s", client, secret));
    if (!ask(grant, endpoint, form, arena_printf(arena, "Authorization: Basic %s", basic), answer, error))
        return false;
    form = arena_printf(arena, "%s&client_id=%s%s%s", form, client, *secret ? "&client_secret=" : "", secret);
    return !is_refusal(answer) || ask(grant, endpoint, form, NULL, answer, error);
}

// An issuer's own words may quote the token, so only the codes of RFC 6749 are passed on.
static bool fail_as_answered(Grant *grant, const IssuerAnswer *answer, GError **error)
{
    static const char *const CODES[] = {"invalid_request",
                                        "invalid_client",
                                        "invalid_grant",
                                        "unauthorized_client",
                                        "unsupported_grant_type",
                                        "invalid_scope",
                                        NULL};
    if (!is_refusal(answer))
        return fail(error, "the issuer answered HTTP %ld", answer->status);
    const char *code = text_or(json_text(answer->json, "error"), "");
    grant->kind = ERROR_LOGIN;
    return fail(error, "it needs a login, as the issuer refused the refresh-token (%s)",
                g_strv_contains(CODES, code) ? code : arena_printf(grant->arena, "HTTP %ld", answer->status));
}

// Into the file as it is now. A refresh token that somebody has put there meanwhile is left alone.
static bool save_once(Grant *grant, Rewrite *rewrite, const char *spent, OidcTokens tokens, GError **error)
{
    rewrite_lock(rewrite);
    bool saved = read_settings(grant, error);
    if (saved && text_is(setting(grant, "refresh-token"), spent)) {
        const char *text = oidc_edit(grant->arena, grant->text, grant->oidc->user, tokens, error);
        saved = text && rewrite_commit(rewrite, text, error);
    }
    rewrite_unlock(rewrite);
    return saved;
}

// An editor may be in the middle of writing the file.
static bool save(Grant *grant, Rewrite *rewrite, const char *spent, OidcTokens tokens, GError **error)
{
    for (int tries = 1; tries < SAVE_TRIES; tries++) {
        if (save_once(grant, rewrite, spent, tokens, NULL))
            return true;
        g_usleep(G_USEC_PER_SEC / 2);
    }
    return save_once(grant, rewrite, spent, tokens, error);
}

static bool has_refresh_token(Grant *grant, GError **error)
{
    if (setting(grant, "refresh-token"))
        return true;
    grant->kind = ERROR_LOGIN;
    return fail(error, "it needs a login, as the user \"%s\" has no refresh-token", grant->oidc->user);
}

static const char *renew(Grant *grant, Rewrite *rewrite, const char *endpoint, GError **error)
{
    if (!read_settings(grant, error))
        return NULL;
    if (has_good_token(grant))
        return setting(grant, "id-token");
    const char *spent = setting(grant, "refresh-token");
    const OidcTokens trial = {.id = "id", .refresh = "refresh"};
    IssuerAnswer answer = {};
    if (!has_refresh_token(grant, error) ||
        !oidc_edit(grant->arena, grant->text, grant->oidc->user, trial, error) ||
        !rewrite_prepare(rewrite, error))
        return NULL;
    alarm(0);
    if (!trade(grant, endpoint, &answer, error))
        return NULL;
    if (answer.status != HTTP_OK) {
        if (read_settings(grant, NULL) && has_good_token(grant))
            return setting(grant, "id-token");
        fail_as_answered(grant, &answer, error);
        return NULL;
    }
    // A new refresh token is saved even if no id-token came with it.
    const char *id_token = text_or(json_text(answer.json, "id_token"), NULL);
    const OidcTokens tokens = {.id = text_or(id_token, text_or(setting(grant, "id-token"), "")),
                               .refresh = text_or(json_text(answer.json, "refresh_token"), spent)};
    if (!save(grant, rewrite, spent, tokens, error))
        return NULL;
    if (!id_token)
        fail(error, "the issuer's answer has no id_token; log in with the scope openid");
    return id_token;
}

static const char *obtain(Grant *grant, GError **error)
{
    if (!read_settings(grant, error))
        return NULL;
    if (has_good_token(grant))
        return setting(grant, "id-token");
    const char *endpoint = NULL;
    if (!has_refresh_token(grant, error) || !discover(grant, &endpoint, error))
        return NULL;
    // By issuer and not by user, as several users may hold copies of one refresh token.
    Rewrite *rewrite = rewrite_begin(grant->arena, grant->oidc->file, grant->oidc->issuer, error);
    if (!rewrite)
        return NULL;
    const char *token = renew(grant, rewrite, endpoint, error);
    rewrite_end(rewrite);
    return token;
}

OidcResult oidc_grant(Arena *arena, const OidcConfig *oidc, const char *stale)
{
    // Nobody else will end this process. Until the refresh token is sent, nothing is lost by that.
    alarm(LONGEST_LIFE);
    Grant grant = {.arena = arena, .oidc = oidc, .stale = stale, .kind = ERROR_OTHER};
    g_autoptr(GError) error = NULL;
    const char *token = obtain(&grant, &error);
    return token ? (OidcResult){.kind = ERROR_NONE, .text = token}
                 : (OidcResult){.kind = grant.kind, .text = arena_strdup(arena, error->message)};
}
