// New oidc tokens in the text of a kubeconfig. The renewal itself is compared with kubectl's end to end.
#include "backend/live/auth/oidc_edit.h"
#include "check.h"

#define BLOCK "users:\n- name: jane\n  user:\n    auth-provider:\n      config:\n"
#define IN "        "
#define FLOW(name, config) "{name: " name ", user: {auth-provider: {config: " config "}}}"

static const char *edit(const char *text)
{
    return oidc_edit(arena, text, "jane", (OidcTokens){.id = "I", .refresh = "R: #\""}, NULL);
}

#define NEW_REFRESH "\"R: #\\\"\""

TEST(only_the_two_values_change)
{
    static const char *const CASES[][2] = {
        {"\xef\xbb\xbf# Zoë 日本\r\n" BLOCK IN "id-token: i # old\r\n" IN "refresh-token: 'r'\r\n# r",
         "\xef\xbb\xbf# Zoë 日本\r\n" BLOCK IN "id-token: \"I\" # old\r\n" IN "refresh-token: " NEW_REFRESH
         "\r\n# r"},
        {BLOCK IN "refresh-token: >-\n" IN "  r\n\n" IN "id-token:\n" IN "x: y\n",
         BLOCK IN "refresh-token: " NEW_REFRESH "\n\n" IN "id-token: \"I\"\n" IN "x: y\n"},
        {BLOCK IN "refresh-token: r\n", BLOCK IN "id-token: \"I\"\n" IN "refresh-token: " NEW_REFRESH "\n"},
        {"users: [" FLOW("jane", "{refresh-token: r}") "]",
         "users: [" FLOW("jane", "{\"id-token\": \"I\", refresh-token: " NEW_REFRESH "}") "]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_string_equal(edit(CASES[i][0]), CASES[i][1]);
}

#define OLD "{id-token: i, refresh-token: r}"
#define NEW "{id-token: \"I\", refresh-token: " NEW_REFRESH "}"
#define STRANGER FLOW("joe", "{id-token: i, refresh-token: rr}")

TEST(a_copy_of_the_refresh_token_is_renewed_too)
{
    assert_string_equal(edit("users: [" FLOW("copy", OLD) "," STRANGER "," FLOW("jane", OLD) "]"),
                        "users: [" FLOW("copy", NEW) "," STRANGER "," FLOW("jane", NEW) "]");
    assert_string_equal(edit("users: [" FLOW("first", "&a " OLD) "," FLOW("jane", "{<<: *a}") "]"),
                        "users: [" FLOW("first", "&a " NEW) "," FLOW("jane", "{<<: *a}") "]");
}

TEST(what_would_break_is_refused)
{
    assert_null(edit("users: [" FLOW("jane", "{refresh-token: &a r}") "]\nelsewhere: *a"));
    assert_null(edit("users: [" STRANGER "]"));
    assert_null(edit("users: ["));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(only_the_two_values_change),
        CASE(a_copy_of_the_refresh_token_is_renewed_too),
        CASE(what_would_break_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
