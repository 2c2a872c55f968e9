// Keeps one current credential, renews it, and serves those who wait for it.
#include "backend/live/auth/credentials.h"

#include "backend/live/auth/plugin.h"
#include "util/text.h"

// Seconds.
enum { FILES_LAST = MINUTE, SHORTEST_LIFE = 1, BETWEEN_REFUSALS = 5, FIRST_PAUSE = 2, LONGEST_PAUSE = 30 };

struct Credentials {
    Net *net;
    const Identity *identity;
    TerminalLoan terminal;
    GQueue applicants;
    ev_timer timer;
    Call *plugin; // while it runs

    Arena *arena; // of the next two
    Credential current;
    const char *failure;
    double good_until; // for the credential and the failure alike
    unsigned generation;
    double last_refusal, pause;
};

bool credentials_parse(Arena *arena, const GString *output, const char *api_version, Credential *credential,
                       GError **error)
{
    const cJSON *root = json_parse(arena, output->str, output->len);
    if (!text_is(json_text(root, "kind"), "ExecCredential"))
        return fail(error, "did not print an ExecCredential in JSON");
    if (!text_is(json_text(root, "apiVersion"), api_version))
        return fail(error, "did not answer in the configured apiVersion, %s", api_version);
    const cJSON *status = json_at(root, "status");
    *credential = (Credential){
        .token = text_or(json_text(status, "token"), NULL),
        .certificate_pem = text_or(json_text(status, "clientCertificateData"), NULL),
        .key_pem = text_or(json_text(status, "clientKeyData"), NULL),
        .expires =
            json_has(status, "expirationTimestamp") ? json_time(status, "expirationTimestamp") : INFINITY,
    };
    if (!credential->certificate_pem != !credential->key_pem)
        return fail(error, "gave only one of a certificate and its key");
    if (!credential->token && !credential->certificate_pem)
        return fail(error, "gave neither a token nor a certificate");
    return !isnan(credential->expires) || fail(error, "gave an expirationTimestamp that is not RFC 3339");
}

static void serve(Credentials *credentials)
{
    const char *failure = credentials->failure;
    if (!failure && credentials->current.token && text_has_control(credentials->current.token))
        failure = "the token holds a line break or another control character";
    // Whoever applies from a callback waits for the next turn.
    for (guint count = credentials->applicants.length; count > 0 && credentials->applicants.head; count--) {
        Applicant *applicant = credentials->applicants.head->data;
        credentials_withdraw(credentials, applicant);
        applicant->generation = credentials->generation;
        applicant->ready(applicant->context, failure ? NULL : &credentials->current, failure);
    }
}

// Takes over the arena, which holds the credential or the failure.
static void replace(Credentials *credentials, Arena *arena, Credential credential, const char *failure)
{
    arena_free(credentials->arena);
    credentials->arena = arena;
    credentials->current = credential;
    credentials->failure = failure;
    credentials->generation++;
    credentials->pause = failure ? CLAMP(2 * credentials->pause, FIRST_PAUSE, LONGEST_PAUSE) : 0;
    credentials->good_until =
        failure ? ev_time() + credentials->pause : fmax(credential.expires, ev_time() + SHORTEST_LIFE);
}

static void on_plugin_done(void *context, const GString *output, const char *error)
{
    Credentials *credentials = context;
    const ExecConfig *exec = credentials->identity->exec;
    credentials->plugin = NULL;
    Arena *arena = arena_new(0);
    Credential credential = {0};
    g_autoptr(GError) problem = NULL;
    if (output && !credentials_parse(arena, output, exec->api_version, &credential, &problem))
        error = arena_printf(arena, "the credential plugin %s %s", (char *)exec->argv->pdata[0],
                             problem->message);
    replace(credentials, arena, credential, text_keep(arena, error));
    serve(credentials);
}

// A file that is missing or empty for a moment leaves the last value in place.
static const char *latest(Arena *arena, const CredentialSource *secret, const char *last)
{
    const char *read = secret->file ? config_read_file(arena, secret->file, NULL) : NULL;
    return text_or(read, arena_strdup(arena, text_or(last, secret->text)));
}

static void read_files(Credentials *credentials)
{
    const Identity *identity = credentials->identity;
    const Credential *last = &credentials->current;
    Arena *arena = arena_new(0);
    const Credential credential = {
        .token = latest(arena, &identity->token, last->token),
        .basic = identity->basic,
        .certificate_pem = latest(arena, &identity->certificate, last->certificate_pem),
        .key_pem = latest(arena, &identity->key, last->key_pem),
        .expires = ev_time() + FILES_LAST,
    };
    replace(credentials, arena, credential, NULL);
}

static void on_timer(struct ev_loop *loop UNUSED, ev_timer *timer, int events UNUSED)
{
    Credentials *credentials = timer->data;
    if (credentials->plugin || !credentials->applicants.head)
        return;
    const ExecConfig *exec = credentials->identity->exec;
    const bool expired = ev_time() >= credentials->good_until;
    if (expired && exec) {
        credentials->plugin =
            plugin_run(credentials->net, exec, &credentials->terminal, on_plugin_done, credentials);
        return;
    }
    if (expired)
        read_files(credentials);
    serve(credentials);
}

Credentials *credentials_new(Net *net, const Identity *identity, TerminalLoan terminal)
{
    Credentials *credentials = g_new(Credentials, 1);
    *credentials = (Credentials){.net = net, .identity = identity, .terminal = terminal};
    net_init_timer(&credentials->timer, on_timer, credentials);
    return credentials;
}

void credentials_free(Credentials *credentials)
{
    if (credentials->plugin)
        credentials->plugin->cancel(credentials->plugin);
    ev_timer_stop(net_loop(credentials->net), &credentials->timer);
    arena_free(credentials->arena);
    g_free(credentials);
}

void credentials_apply(Credentials *credentials, Applicant *applicant)
{
    applicant->link = (GList){.data = applicant};
    g_queue_push_tail_link(&credentials->applicants, &applicant->link);
    net_soon(credentials->net, &credentials->timer);
}

void credentials_withdraw(Credentials *credentials, Applicant *applicant)
{
    if (applicant->link.data)
        g_queue_unlink(&credentials->applicants, &applicant->link);
    applicant->link.data = NULL;
}

bool credentials_refused(Credentials *credentials, Applicant *applicant)
{
    const Identity *identity = credentials->identity;
    if (applicant->retried || !(identity->exec || identity->token.file || identity->certificate.file))
        return false;
    applicant->retried = true;
    if (applicant->generation != credentials->generation || credentials->good_until == 0)
        return true;
    // A plugin that keeps giving a bad token is not run for every request.
    if (identity->exec && ev_time() < credentials->last_refusal + BETWEEN_REFUSALS)
        return false;
    credentials->last_refusal = ev_time();
    credentials->good_until = 0;
    return true;
}
