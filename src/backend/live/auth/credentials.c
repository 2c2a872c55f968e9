// Serves those in one backend who wait for a credential, and has the login renewed when it must be.
#include "backend/live/auth/credentials.h"

#include "backend/live/auth/login.h"
#include "backend/live/auth/oidc.h"
#include "backend/live/auth/oidc_grant.h"
#include "backend/live/auth/plugin.h"
#include "util/text.h"

#define NEEDS_LOGIN "it needs a login: "

// Seconds.
constexpr int FILES_LAST = MINUTE;
constexpr int BETWEEN_REFUSALS = 5;
static const LoginPauses USUAL_PAUSES = {.first = 2, .longest = 30};
// A plugin that waits for a person may open a browser at every run.
static const LoginPauses LONG_PAUSES = {.first = MINUTE, .longest = 15 * MINUTE};

struct Credentials {
    Net *net;
    const Identity *identity;
    TerminalLoan terminal;
    double timeout;
    bool background;
    Login *login;

    GQueue applicants;
    ev_timer timer;
    bool answered;    // a renewal has ended for the applicants, however long ago by now
    unsigned refused; // the generation that this server refused; the others may go on using it
    double last_refusal;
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

// Without a failure, they get the login's credential.
static void serve(Credentials *credentials, ErrorKind kind, const char *error)
{
    const Login *login = credentials->login;
    if (!error && login->current.token && text_has_control(login->current.token)) {
        kind = ERROR_OTHER;
        error = "the token holds a line break or another control character";
    }
    // A callback may make the login forget its failure.
    g_autofree char *text = g_strdup(error);
    const Outcome failure = {.error = text, .kind = kind};
    // Whoever applies from a callback waits for the next turn.
    for (guint count = credentials->applicants.length; count > 0 && credentials->applicants.head; count--) {
        Applicant *applicant = credentials->applicants.head->data;
        credentials_withdraw(credentials, applicant);
        applicant->generation = login->generation;
        applicant->ready(applicant->context, text ? NULL : &login->current, text ? &failure : NULL);
    }
}

static void end_renewal(Login *login, bool answered)
{
    login->renewal = NULL;
    login->runner = NULL;
    EACH (Credentials, member, login->members) {
        member->answered = answered && member->applicants.head;
        net_set_timer(member->net, &member->timer, 0);
    }
}

// Whoever else waits for it starts their own.
static void cancel_renewal(Login *login)
{
    login->renewal->cancel(login->renewal);
    end_renewal(login, false);
}

static void on_plugin_done(void *context, const GString *output, const char *error, bool hung)
{
    const Credentials *credentials = context;
    Login *login = credentials->login;
    const ExecConfig *exec = credentials->identity->exec;
    g_autoptr(Arena) arena = arena_new(0);
    Credential credential = {};
    g_autoptr(GError) problem = NULL;
    if (output && !credentials_parse(arena, output, exec->api_version, &credential, &problem))
        error = arena_printf(arena, "the credential plugin %s %s", (char *)exec->argv->pdata[0],
                             problem->message);
    if (!error)
        login_succeed(login, g_steal_pointer(&arena), credential);
    else if (login->detached)
        login_fail(login, ERROR_LOGIN, arena_printf(arena, NEEDS_LOGIN "%s", error),
                   hung ? LONG_PAUSES : USUAL_PAUSES);
    else
        login_fail(login, ERROR_OTHER, error, USUAL_PAUSES);
    end_renewal(login, true);
}

// A file that is missing or empty for a moment leaves the last value in place.
static const char *latest(Arena *arena, const CredentialSource *secret, const char *last)
{
    const char *read = secret->file ? config_read_file(arena, secret->file, NULL) : NULL;
    return text_or(read, arena_strdup(arena, text_or(last, secret->text)));
}

// With an oidc id-token in place of the token, if one is given.
static void read_files(Credentials *credentials, const char *id_token)
{
    const Identity *identity = credentials->identity;
    const Credential *last = &credentials->login->current;
    Arena *arena = arena_new(0);
    Credential credential = {
        .token = latest(arena, &identity->token, text_or(id_token, last->token)),
        .basic = identity->basic,
        .certificate_pem = latest(arena, &identity->certificate, last->certificate_pem),
        .key_pem = latest(arena, &identity->key, last->key_pem),
        .expires = ev_time() + FILES_LAST,
    };
    // One that seems expired when it is new tells of a wrong clock, and is not renewed for every request.
    if (ev_time() < oidc_expiry(id_token))
        credential.expires = oidc_expiry(id_token);
    login_succeed(credentials->login, arena, credential);
}

static void on_oidc_done(void *context, const char *id_token, const Outcome *failure)
{
    Credentials *credentials = context;
    if (failure)
        login_fail(credentials->login, failure->kind, failure->error, USUAL_PAUSES);
    else
        read_files(credentials, id_token);
    end_renewal(credentials->login, true);
}

static void start_renewal(Credentials *credentials)
{
    const Identity *identity = credentials->identity;
    Login *login = credentials->login;
    const bool detached = identity->exec && credentials->background;
    if (detached != login->detached)
        login_forget_failure(login);
    login->detached = detached;
    login->runner = credentials;
    login->started = ev_time();
    if (identity->exec)
        login->renewal = plugin_run(credentials->net, identity->exec,
                                    detached ? NULL : &credentials->terminal, on_plugin_done, credentials);
    else
        login->renewal = oidc_renew(credentials->net, identity->oidc, login->current.token,
                                    credentials->timeout, on_oidc_done, credentials);
}

// The background does not wait for a person, even if the foreground does.
static void await_renewal(Credentials *credentials)
{
    const Login *login = credentials->login;
    if (!credentials->identity->exec || !credentials->background || login->detached)
        return;
    const double left = login->started + PLUGIN_PATIENCE - ev_time();
    if (left > 0)
        net_set_timer(credentials->net, &credentials->timer, left);
    else
        serve(credentials, ERROR_LOGIN, NEEDS_LOGIN "one is under way for another context");
}

static void on_timer(struct ev_loop *, ev_timer *timer, int)
{
    Credentials *credentials = timer->data;
    const Identity *identity = credentials->identity;
    Login *login = credentials->login;
    const bool answered = credentials->answered;
    credentials->answered = false;
    if (!credentials->applicants.head)
        return;
    const bool accepted = login->generation > credentials->refused;
    // With a terminal it may do better than the last renewal did, or than the one that runs.
    const bool does_better = login->detached && !credentials->background;
    if (accepted && (ev_time() < login->good_until || (answered && !login->failure))) {
        serve(credentials, ERROR_NONE, NULL);
    } else if (!identity->exec && !identity->oidc) {
        read_files(credentials, NULL);
        serve(credentials, ERROR_NONE, NULL);
    } else if (login->failure && !does_better && (answered || ev_time() < login->rest_until)) {
        const bool for_a_person = credentials->background && identity->exec && !login->detached;
        g_autofree char *error = g_strconcat(for_a_person ? NEEDS_LOGIN : "", login->failure, NULL);
        serve(credentials, for_a_person ? ERROR_LOGIN : login->failure_kind, error);
    } else if (login->renewal && !does_better) {
        await_renewal(credentials);
    } else {
        if (login->renewal)
            cancel_renewal(login);
        start_renewal(credentials);
    }
}

Credentials *credentials_new(Net *net, const Identity *identity, const LiveOptions *options, double timeout)
{
    Credentials *credentials = g_new(Credentials, 1);
    *credentials = (Credentials){.net = net,
                                 .identity = identity,
                                 .terminal = options->terminal,
                                 .timeout = timeout,
                                 .background = options->background,
                                 .login = login_join(identity, credentials)};
    net_init_timer(&credentials->timer, on_timer, credentials);
    const OidcConfig *oidc = identity->oidc;
    if (oidc && credentials->login->generation == 0 && ev_time() < oidc_expiry(oidc->id_token))
        read_files(credentials, oidc->id_token);
    return credentials;
}

void credentials_free(Credentials *credentials)
{
    if (credentials->login->runner == credentials)
        cancel_renewal(credentials->login);
    ev_timer_stop(net_loop(credentials->net), &credentials->timer);
    login_leave(credentials->login, credentials);
    g_free(credentials);
}

void credentials_set_background(Credentials *credentials, bool background)
{
    Login *login = credentials->login;
    if (background == credentials->background)
        return;
    credentials->background = background;
    if (!background) {
        login_forget_failure(login);
        credentials->answered = false;
        credentials->last_refusal = 0;
    } else if (login->runner == credentials && credentials->identity->exec && !login->detached) {
        cancel_renewal(login);
    }
    net_set_timer(credentials->net, &credentials->timer, 0);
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
    const bool renewable = identity->exec || identity->oidc;
    if (applicant->retried || !(renewable || identity->token.file || identity->certificate.file))
        return false;
    applicant->retried = true;
    const unsigned generation = credentials->login->generation;
    if (applicant->generation != generation || credentials->refused == generation)
        return true;
    // A plugin or an issuer that keeps giving a bad token is not asked for every request.
    if (renewable && ev_time() < credentials->last_refusal + BETWEEN_REFUSALS)
        return false;
    credentials->last_refusal = ev_time();
    credentials->refused = generation;
    return true;
}
