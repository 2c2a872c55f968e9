// One pass over the words of a text. Each kind of secret is known by the word before it, or by its shape.
#include "util/redact.h"

#include "util/credential_names.h"
#include "util/extent.h"

#include <string.h>

constexpr int SHORTEST_TOKEN = 20;
constexpr int LONGEST_PASSWORD = 128;

// Their issuers mark these so that scanners can find them. "eyJ" begins every JSON Web Token.
static const char *const TOKEN_STARTS[] = {"ghp_",        "gho_",      "ghu_",  "ghs_",  "ghr_",
                                           "github_pat_", "glpat-",    "gldt-", "xoxb-", "xoxp-",
                                           "sk_live_",    "dckr_pat_", "hvs.",  "eyJ"};

typedef struct {
    Redaction *redaction;
    const char *text, *end;
    const char *copied;    // up to here, `out` has it
    GString *out;          // NULL until something is masked
    const char *unescaped; // up to here, percent escapes have been looked at
    bool quotes_secret;
    Extent variable; // the last `name`, if that is a credential's, whose `value` comes next
} Redactor;

const char *redaction_note(Redaction *redaction, const char *name, const char *value)
{
    redaction->held_anything = true;
    if (!redaction->earlier)
        return "";
    char *pair = arena_printf(redaction->arena, "%s\n%s", name, value);
    if (redaction->is_later)
        return g_hash_table_contains(redaction->earlier, name) &&
                       !g_hash_table_contains(redaction->earlier, pair)
                   ? "(changed)"
                   : "";
    g_hash_table_add(redaction->earlier, arena_strdup(redaction->arena, name));
    g_hash_table_add(redaction->earlier, pair);
    return "";
}

// Returns where the scan goes on.
static const char *mask(Redactor *redactor, Extent name, Extent value)
{
    if (value_is_harmless(value.start, extent_size(value)))
        return value.end;
    g_autofree char *name_text = g_strndup(name.start, extent_size(name));
    g_autofree char *value_text = g_strndup(value.start, extent_size(value));
    redactor->out = redactor->out ? redactor->out : g_string_new(NULL);
    g_string_append_len(redactor->out, redactor->copied, value.start - redactor->copied);
    g_string_append(g_string_append(redactor->out, "***"),
                    redaction_note(redactor->redaction, name_text, value_text));
    return redactor->copied = value.end;
}

static const char *mask_secret(Redactor *redactor, Extent name, Extent value)
{
    redactor->redaction->held_secret |= !value_is_harmless(value.start, extent_size(value));
    return mask(redactor, name, value);
}

static bool is_credential(Extent name)
{
    return name_meaning(name.start, extent_size(name)) == NAME_CREDENTIAL;
}

// Each of the finders below returns where the scan goes on, or NULL if the word is not its own.

static const char *find_login(Redactor *redactor, Extent scheme)
{
    if (!g_str_has_prefix(scheme.end, "://"))
        return NULL;
    const bool ssh = extent_size(scheme) >= 3 && g_str_has_prefix(scheme.end - 3, "ssh");
    const Extent login = extent_of_login(scheme.end + 3, !ssh);
    return mask_secret(redactor, scheme, login);
}

// Logins that database drivers and curl take without a URL around them.
static const char *find_bare_login(Redactor *redactor, Extent word)
{
    if (*word.end == ' ' && (extent_is(word, "-u") || extent_is(word, "--user"))) {
        const Extent user = extent_next_word(word.end);
        // A container's -u takes a user and a group, and those are numbers.
        return user.start <= word.end + 2 && *user.end == ':' && !g_ascii_isdigit(*user.start) &&
                       user.end[1] != '/'
                   ? mask(redactor, user, extent_until(user.end + 1, " \t\n\"'`"))
                   : NULL;
    }
    if (*word.end != ':')
        return NULL;
    const char *start = word.end + 1;
    for (const char *at = start; at < start + LONGEST_PASSWORD && *at && !strchr(" \t\n\"", *at); at++)
        if (*at == '@' && at > start &&
            (extent_is(word, "thin") || g_str_has_prefix(at, "@tcp(") || g_str_has_prefix(at, "@unix(")))
            return mask(redactor, word, (Extent){.start = start, .end = at});
    return NULL;
}

// Whoever knows the path of such a URL can post to it.
static const char *find_webhook(Redactor *redactor, Extent host)
{
    if (*host.end != '/')
        return NULL;
    const bool is_hook = extent_is(host, "hooks.slack.com") ||
                         extent_ends_with(host, ".webhook.office.com") ||
                         (extent_is(host, "discord.com") && g_str_has_prefix(host.end, "/api/webhooks/"));
    return is_hook ? mask(redactor, host, extent_until(host.end + 1, " \t\n\"'`\\")) : NULL;
}

static bool has_capital(Extent word)
{
    const char *at = word.start;
    while (at < word.end && !g_ascii_isupper(*at))
        at++;
    return at < word.end;
}

static const char *find_token(Redactor *redactor, Extent word)
{
    if (extent_is(word, "Bearer") && *word.end == ' ') {
        const Extent token = extent_until(word.end + 1, " \t\n\"'`\\,");
        return extent_size(token) >= SHORTEST_TOKEN ? mask(redactor, word, token) : NULL;
    }
    // A name such as glpat-rotator-production has no capital.
    const bool is_random = extent_size(word) >= SHORTEST_TOKEN && has_capital(word);
    for (size_t i = 0; is_random && i < G_N_ELEMENTS(TOKEN_STARTS); i++) {
        const Extent mark = {.start = word.start, .end = word.start + strlen(TOKEN_STARTS[i])};
        // Without its dots, that is any JSON in base64.
        if (g_str_has_prefix(word.start, TOKEN_STARTS[i]) &&
            (*word.start != 'e' || memchr(word.start, '.', extent_size(word))))
            return mask(redactor, mark, (Extent){.start = mark.end, .end = word.end});
    }
    return NULL;
}

// A URL or a form inside another URL. It is judged as what it decodes to, and masked from its first escape
// on.
static const char *find_escaped(Redactor *redactor, Extent word)
{
    if (*word.end != '%' || word.end < redactor->unescaped)
        return NULL;
    const Extent run = extent_until(word.start, " \t\n\"'`&");
    redactor->unescaped = run.end;
    g_autofree char *plain = g_uri_unescape_segment(run.start, run.end, NULL);
    if (!plain)
        return NULL;
    // One level only, so that a long text stays one pass.
    g_strdelimit(plain, "%", '_');
    Redaction inner = {.arena = redactor->redaction->arena};
    redact(&inner, plain);
    redactor->redaction->held_secret |= inner.held_secret;
    return inner.held_anything ? mask(redactor, word, (Extent){.start = word.end, .end = run.end}) : NULL;
}

// Kustomize quotes all the literals of a generator, and does not say whether that makes a Secret.
static const char *find_literals(Redactor *redactor, Extent word)
{
    if (!extent_is(word, "literal") || !g_str_has_prefix(word.end, " sources ["))
        return NULL;
    const char *start = word.end + strlen(" sources ["), *end = strstr(start, ", expected key=value");
    return mask_secret(redactor, word, (Extent){.start = start - 1, .end = end ? end : redactor->end});
}

static const char *find_query_value(Redactor *redactor, Extent name)
{
    if (name.start == redactor->text || !strchr("?&", name.start[-1]) || *name.end != '=')
        return NULL;
    const bool signs = extent_is(name, "key") || extent_is(name, "sig") || extent_is(name, "auth") ||
                       extent_ends_with(name, "signature");
    return signs || is_credential(name)
               ? mask_secret(redactor, name, extent_until(name.end + 1, "&|\"'` \t\n"))
               : NULL;
}

// Argo CD quotes Helm's whole command line in an error, and any parameter may be a password.
static const char *find_helm_parameter(Redactor *redactor, Extent flag)
{
    const bool sets = extent_is(flag, "--set") || extent_is(flag, "--set-string") ||
                      extent_is(flag, "--set-literal") || extent_is(flag, "--set-json");
    if (!sets || !*flag.end || !strchr(" =", *flag.end))
        return NULL;
    const Extent name = extent_until(flag.end + 1, "= \n");
    return *name.end == '=' ? mask(redactor, name, extent_of_argument(name.end + 1)) : name.end;
}

static const char *find_private_key(Redactor *redactor, Extent word)
{
    if (!extent_is(word, "PRIVATE") || !g_str_has_prefix(word.end, " KEY"))
        return NULL;
    const char *dashes = word.end + strlen(" KEY");
    dashes += g_str_has_prefix(dashes, " BLOCK") ? strlen(" BLOCK") : 0;
    if (!g_str_has_prefix(dashes, "-----"))
        return NULL;
    const char *body = dashes + strlen("-----"), *footer = strstr(body, "-----END");
    mask(redactor, word, (Extent){.start = body, .end = footer ? footer : redactor->end});
    return footer ? extent_until(footer, "\n\\\"").end : redactor->end;
}

// A JSON parser's error shows the bytes around the fault.
static const char *find_parser_context(Redactor *redactor, Extent dots)
{
    if (!redactor->quotes_secret || !extent_is(dots, "...") || *dots.end != '|')
        return NULL;
    const char *end = strstr(dots.end, "|...");
    return mask_secret(redactor, dots,
                       (Extent){.start = dots.end + 1, .end = end && end > dots.end ? end : redactor->end});
}

static const char *find_secret_data(Redactor *redactor, Extent name)
{
    // Annotations repeat the data, and some are secret themselves.
    const bool holds_data =
        extent_is(name, "stringData") ||
        (redactor->quotes_secret && (extent_is(name, "data") || extent_is(name, "annotations")));
    const Extent body = holds_data ? extent_of_body(redactor->text, name) : (Extent){};
    if (!body.start)
        return NULL;
    return extent_is(name, "annotations") ? mask(redactor, name, body) : mask_secret(redactor, name, body);
}

static const char *find_named_value(Redactor *redactor, Extent name)
{
    if (!extent_may_have_value(redactor->text, name))
        return NULL;
    if (extent_is(name, "name")) {
        const Extent variable = extent_of_name(name);
        redactor->variable = variable.start && is_credential(variable) ? variable : (Extent){};
        return NULL;
    }
    const Extent meant = extent_is(name, "value") && redactor->variable.start ? redactor->variable : name;
    const Extent value = is_credential(meant) ? extent_of_value(redactor->text, name) : (Extent){};
    return value.start ? mask(redactor, meant, value) : NULL;
}

static bool mixes_letters_and_digits(Extent word)
{
    bool letter = false, digit = false;
    for (const char *at = word.start; at < word.end; at++) {
        letter |= g_ascii_isalpha(*at);
        digit |= g_ascii_isdigit(*at);
    }
    return letter && digit;
}

// "The password is hunter2", but not "the password is wrong". What a secret "is" names a Secret.
static const char *find_told_value(Redactor *redactor, Extent name)
{
    if (*name.end != ' ')
        return NULL;
    const Extent verb = extent_next_word(name.end);
    if (verb.start != name.end + 1 || !(extent_is(verb, "is") || extent_is(verb, "was")) ||
        extent_is(name, "secret") || !is_credential(name))
        return NULL;
    const char *start = verb.end + strspn(verb.end, ": ");
    if (*start == '"' || *start == '\'')
        return mask(redactor, name, extent_until(start + 1, (const char[]){*start, '\n', '\0'}));
    const Extent value = extent_until(start, " \t\n");
    return mixes_letters_and_digits(value) ? mask(redactor, name, value) : NULL;
}

static const char *(*const FINDERS[])(Redactor *redactor, Extent word) = {
    find_login,       find_query_value, find_helm_parameter, find_private_key, find_parser_context,
    find_secret_data, find_named_value, find_bare_login,     find_webhook,     find_token,
    find_escaped,     find_literals,    find_told_value,
};

// As a manifest, in JSON, YAML or Go's notation; or as what an error of the API server is about.
static bool quotes_secret(const char *text)
{
    for (const char *found = text; (found = strstr(found, "Secret")); found++) {
        const char *before = found, *after = found + strlen("Secret");
        while (before > text && strchr(" \\\"'", before[-1]))
            before--;
        after += g_str_has_prefix(after, "List") ? strlen("List") : 0;
        const bool is_kind = before > text && strchr(":=.", before[-1]);
        if (!g_ascii_isalpha(*after) &&
            (is_kind || g_str_has_prefix(after, " \"") || g_str_has_prefix(after, " in version")))
            return true;
    }
    return strstr(text, "Resource=secrets");
}

// Most texts are names and hashes, and are not worth the pass.
static bool may_hold_secret(const char *text)
{
    if (strpbrk(text, ":=>% ") || strstr(text, "--"))
        return true;
    if (strlen(text) < SHORTEST_TOKEN)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(TOKEN_STARTS); i++)
        if (strstr(text, TOKEN_STARTS[i]))
            return true;
    return false;
}

const char *redact(Redaction *redaction, const char *text)
{
    if (!text || !may_hold_secret(text))
        return text;
    Redactor redactor = {.redaction = redaction,
                         .text = text,
                         .end = text + strlen(text),
                         .copied = text,
                         .unescaped = text,
                         .quotes_secret = quotes_secret(text)};
    for (Extent word = extent_next_word(text); word.start < redactor.end;) {
        const char *next = NULL;
        for (size_t i = 0; !next && i < G_N_ELEMENTS(FINDERS); i++)
            next = FINDERS[i](&redactor, word);
        word = extent_next_word(next ? next : word.end);
    }
    if (!redactor.out)
        return text;
    return arena_own(redaction->arena, g_string_free(g_string_append(redactor.out, redactor.copied), FALSE),
                     g_free);
}
