// Addresses, proxies, tokens and what plugins print. Whole kubeconfigs are compared with kubectl end to end.
#include "backend/live/address.h"
#include "backend/live/auth/credentials.h"
#include "util/text.h"

#include <setjmp.h>

#include <cmocka.h>

#define V1 "client.authentication.k8s.io/v1"

static void server_urls_are_normalised(void **)
{
    static const struct {
        const char *given;
        const char *url, *host;
        int port;
    } CASES[] = {
        {"https://k8s.test/", "https://k8s.test", "k8s.test", 443},
        {"https://k8s.test/k8s/clusters/c-1/", "https://k8s.test/k8s/clusters/c-1", "k8s.test", 443},
        {"https://[fd00::1]:6443", "https://[fd00::1]:6443", "fd00::1", 6443},
        {"https://[fd00::1]", "https://[fd00::1]", "fd00::1", 443},
        {"https://me:secret@k8s.test:1", "https://k8s.test:1", "k8s.test", 1},
        {"localhost:8001", "http://localhost:8001", "localhost", 8001},
        {"ftp://k8s.test"},
        {"https://"},
        {"https://k8s.test:99999"},
        {"https://k8s.test/a\r\nHost: b"},
    };
    g_autoptr(Arena) arena = arena_new(0);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        ApiServer server = {};
        assert_int_equal(address_resolve(arena, &server, CASES[i].given, "", NULL), CASES[i].url != NULL);
        if (!CASES[i].url)
            continue;
        assert_string_equal(server.url, CASES[i].url);
        assert_string_equal(server.host, CASES[i].host);
        assert_int_equal(server.port, CASES[i].port);
    }
}

// As golang.org/x/net/http/httpproxy documents it.
static void no_proxy_reads_as_in_go(void **)
{
    static const struct {
        const char *list, *host;
        bool skips;
    } CASES[] = {
        {"", "localhost", true},
        {"", "127.0.0.2", true},
        {"", "::1", true},
        {" , ,:", "k8s.test", false},
        {"*", "10.0.0.1", true},
        {"other, Corp.test", "corp.TEST", true},
        {"corp.test", "api.corp.test", true},
        {"corp.test", "notcorp.test", false},
        {".corp.test", "corp.test", false},
        {"*.corp.test", "api.corp.test", true},
        {"corp.test:6443", "corp.test", true},
        {"corp.test:443", "corp.test", false},
        {"10.96.0.0/12", "10.111.0.1", true},
        {"10.96.0.0/12", "10.112.0.1", false},
        {"0.1", "10.0.0.1", false},
        {"fd00::/8", "fd12::1", true},
        {"[fd00::1]:6443", "fd00::1", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        if (address_skips_proxy(CASES[i].list, CASES[i].host, 6443) != CASES[i].skips)
            fail_msg("NO_PROXY=%s and %s", CASES[i].list, CASES[i].host);
}

static void a_token_names_its_service_account(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    // {"sub":"system:serviceaccount:argocd:argotop"} and {"sub":"jane"}
    const char *token = "e30.eyJzdWIiOiJzeXN0ZW06c2VydmljZWFjY291bnQ6YXJnb2NkOmFyZ290b3AifQ.c2ln";
    assert_string_equal(config_token_account(arena, token), "argotop");
    assert_null(config_token_account(arena, "e30.eyJzdWIiOiJqYW5lIn0.c2ln"));
    assert_null(config_token_account(arena, ".."));
    assert_null(config_token_account(arena, "opaque"));
}

// Returns the error, or NULL.
static const char *parse(Arena *arena, const char *api_version, const char *status, Credential *credential)
{
    GString *output = arena_string(arena);
    g_string_printf(output, "{\"kind\":\"ExecCredential\",\"apiVersion\":\"%s\",\"status\":%s}", api_version,
                    status);
    g_autoptr(GError) error = NULL;
    return credentials_parse(arena, output, V1, credential, &error) ? NULL
                                                                    : arena_strdup(arena, error->message);
}

static void plugin_output_is_checked(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    Credential credential;
    assert_null(parse(arena, V1, "{\"token\":\"t\",\"expirationTimestamp\":\"2001-09-09T03:46:40.5+02:00\"}",
                      &credential));
    assert_string_equal(credential.token, "t");
    assert_true(credential.expires == 1000000000.5);
    assert_null(parse(arena, V1, "{\"clientCertificateData\":\"c\",\"clientKeyData\":\"k\"}", &credential));
    assert_true(isinf(credential.expires));

    assert_true(text_has(parse(arena, V1 "beta1", "{\"token\":\"t\"}", &credential), "apiVersion"));
    assert_true(text_has(parse(arena, V1, "null", &credential), "neither"));
    assert_true(text_has(parse(arena, V1, "{\"clientKeyData\":\"k\"}", &credential), "only one"));
    assert_true(
        text_has(parse(arena, V1, "{\"token\":\"t\",\"expirationTimestamp\":1}", &credential), "3339"));
    assert_false(text_has(parse(arena, V1, "hunter2", &credential), "hunter2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(server_urls_are_normalised),
        cmocka_unit_test(no_proxy_reads_as_in_go),
        cmocka_unit_test(a_token_names_its_service_account),
        cmocka_unit_test(plugin_output_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
