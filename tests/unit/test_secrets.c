#include "analysis/manifests/masking.h"
#include "check.h"
#include "model/argo.h"
#include "util/yaml_write.h"

static const char *const NO_ANNOTATIONS[] = {NULL};

static Masking masking_with(const char *const *annotations)
{
    GPtrArray *names = annotations ? arena_list(arena) : NULL;
    for (; names && *annotations; annotations++)
        g_ptr_array_add(names, (char *)*annotations);
    return (Masking){.redaction.arena = arena, .annotations = names};
}

TEST(the_login_of_a_url_is_masked_and_nothing_else)
{
    static const char *const CASES[][2] = {
        {"https://me:pw@git.example.com/a.git", "https://***@git.example.com/a.git"},
        {"https://token@git.example.com", "https://***@git.example.com"},
        {"get \"https://me:p@ss@host/x\" and redis://:pw@host",
         "get \"https://***@host/x\" and redis://***@host"},
        {"https://me:p/w@host/a", "https://***@host/a"},
        {"https://me:123/w@host/a", "https://***@host/a"},
        {"postgres://me:a@b/c@db/x", "postgres://***@db/x"},
        {"https://host/a?ref=main&private_token=x1&b=2", "https://host/a?ref=main&private_token=***&b=2"},
        {"https://host/a?X-Amz-Signature=x1", "https://host/a?X-Amz-Signature=***"},
        {"https://a:1/x,https://me:pw@b", "https://a:1/x,https://***@b"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_string_equal(text_keep(arena, CASES[i][0]), CASES[i][1]);
}

TEST(a_secret_in_a_text_is_masked_and_what_follows_stays)
{
    static const char *const TEXTS[] = {
        "`helm template . --set db.password=PLANTED --include-crds` failed exit status 1: KEPT",
        "`helm template . --set-string any=a PLANTED\\,b <api versions removed> ` failed: KEPT",
        "Invalid value: {\"data\":{\"p\":\"a}PLANTED\"},\"kind\":\"Secret\"}: KEPT",
        ("Invalid value: "
         "\"{\\\"data\\\":{\\\"p\\\":\\\"\\\\\\\"}PLANTED\\\"},\\\"kind\\\":\\\"Secret\\\"}\": "
         "KEPT"),
        "patch:\n{\"data\":{\"p\":\"PLANTED\"}}\nto:\nResource: \"/v1, Resource=secrets\" KEPT",
        "patch: {\"metadata\":{\"annotations\":{\"a\":\"PLANTED\"}}} Kind=Secret KEPT",
        "Object: &{map[data:map[p:a]PLANTED] kind:Secret]} KEPT",
        "Secret in version \"v1\" cannot be handled: #10 byte of ...|p\":PLANTED},|..., KEPT",
        "{\"stringData\":{\"p\":\"PLANTED\"}} KEPT",
        "kind: Secret\ndata:\n  p: PLANTED\n\n  q: PLANTED\ntype: KEPT",
        "KEPT \"kind: Secret\\ndata:\\n  p: PLANTED\\n\"",
        "db:\n  password: two words PLANTED\n  host: KEPT",
        "privateKey: |\n  PLANTED\n  PLANTED\nhost: KEPT",
        "DB_PASSWORD=two PLANTED\nHOST=KEPT",
        "login failed with password=PLANTED for KEPT",
        "cannot use api_key: PLANTED1 for KEPT",
        "{\"clientSecret\": \"a \\\" PLANTED\", \"id\": \"KEPT\"}",
        "{\"env\":[{\"name\":\"GITHUB_TOKEN\",\"value\":\"PLANTED\"},{\"name\":\"A\",\"value\":\"KEPT\"}]}",
        "env:\n- name: PGPASSWORD\n  value: PLANTED\n- name: A\n  value: KEPT",
        "core.EnvVar{Name:\"SECRET_KEY_BASE\", Value:\"PLANTED\"} KEPT",
        "spec.password: Invalid value: \"PLANTED\": KEPT",
        "mysql --password PLANTED --host KEPT",
        "curl -H \"Authorization: Bearer PLANTED\" KEPT",
        "password is PLANTED7 KEPT",
        "the new API_TOKEN was: 'two PLANTED' for KEPT",
        "<password>PLANTED</password> KEPT",
        "`helm template . --set x=a --b PLANTED --values KEPT <api versions removed>` failed",
        "KEPT: literal sources [a=PLANTED PLANTED]: invalid literal source PLANTED, expected key=value",
        "root:PLANTED@tcp(KEPT:3306)/shop",
        "jdbc:oracle:thin:scott/PLANTED@KEPT:1521",
        "curl -u bob:PLANTED KEPT",
        "https://hooks.slack.com/services/T0/B0/PLANTED KEPT",
        "KEPT/ghp_PLANTEDaaaaaaaaaaaa",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.PLANTED KEPT",
        "sent Bearer PLANTEDaaaaaaaaaaaaaaaa to KEPT",
        "password%3DPLANTED KEPT",
        "https://host/a?next=https%3A%2F%2Fme%3APLANTED%40db&KEPT",
        "-----BEGIN RSA PRIVATE KEY-----\nPLANTED\n-----END RSA PRIVATE KEY-----\nKEPT",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        const char *shown = text_keep(arena, TEXTS[i]);
        if (strstr(shown, "PLANTED") || !strstr(shown, "KEPT"))
            fail_msg("%s", shown);
    }
}

TEST(references_switches_and_prose_stay)
{
    static const char *const TEXTS[] = {
        "ssh://git@host:22/a.git",
        "oci://host:5000/chart@sha256:ab",
        "https://host:8443/@scope/package",
        "https://host/a by me@example.com",
        "secretName: tls\nexistingSecret: db\ntokenFile: /run/token\nimagePullSecret: registry",
        "automountServiceAccountToken: false\npassword: ${DB_PASSWORD}\ntoken: {{ .token }}",
        "failed to fetch oauth token: unexpected status: 401 Unauthorized",
        "failed to get token: 401 Unauthorized",
        "error getting secret: argocd-redis not found",
        "Secret default/db-password: the server refused it",
        "secrets \"db\" is forbidden: User \"a\" cannot get resource \"secrets\"",
        "ConfigMap is invalid: {\"data\":{\"a\":\"b\"},\"kind\":\"ConfigMap\"}",
        "docker run -u 1000:1000 web && git push -u https://host/a",
        "the bearer token has expired, at 95% of its life",
        "the password is incorrect, and the token is expired by 1h2m",
        "its secret is \"db-2\"",
        "https://host/group%2Fproject?path=a%20b",
        "eyJhIjoiYW55IEpTT04gaW4gYmFzZTY0In0=",
        "glpat-rotator-production",
        "proxy_pass: http://web:80\nmax_tokens: 100",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++)
        assert_string_equal(redact(&(Redaction){.arena = arena}, TEXTS[i]), TEXTS[i]);
}

TEST(a_secret_beyond_the_cut_of_a_long_text_is_still_known)
{
    g_autofree char *filler = g_strnfill(3 * TEXT_LIMIT, 'a');
    const char *text = arena_printf(arena, "{\"data\":{\"p\":\"PLANTED%s\"},\"kind\":\"Secret\"}", filler);
    assert_null(strstr(text_keep(arena, text), "PLANTED"));
}

TEST(a_manifest_that_holds_a_secret_is_masked_and_known_to)
{
    static const char *const HOLDERS[] = {
        "{'kind': 'Secret', 'data': {'a': 'PLANTED'}, 'stringData': {'b': {'c': 'PLANTED'}}}",
        "{'kind': 'List', 'items': [{'kind': 'Secret', 'stringData': 'PLANTED'}]}",
        "{'kind': 'SecretList', 'items': [{'stringData': {'a': 'PLANTED'}}]}",
        ("{'kind': 'Secret', 'metadata': {'annotations': {'" LAST_APPLIED "': 'PLANTED'}}}"),
        "{'kind': 'Secret', 'metadata': {'annotations': {'example.com/listed': 'PLANTED'}}}",
        "{'kind': 'Job', 'env': [{'value': 'amqp://me:PLANTED@queue'}]}",
        "{'kind': 'ConfigMap', 'data': {'s.yaml': 'kind: Secret\\ndata:\\n  p: PLANTED'}}",
        "{'spec': {'source': {'helm': {'values': 'db:\\n  password: PLANTED'}}}}",
        "{'spec': {'sources': [{'helm': {'parameters': [{'name': 'pw', 'value': 'PLANTED'}]}}]}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(HOLDERS); i++) {
        Masking masking = masking_with((const char *[]){"example.com/listed", NULL});
        cJSON *object = parse(HOLDERS[i]);
        masking_apply(&masking, object);
        if (!masking.redaction.held_secret || strstr(yaml_of(arena, object), "PLANTED"))
            fail_msg("%s", HOLDERS[i]);
    }
}

TEST(a_value_that_git_has_in_the_open_is_masked_and_is_no_secret_to_leave_out)
{
    static const char *const HOLDERS[] = {
        "{'data': {'password': 'PLANTED', 'host': 'KEPT'}}",
        "{'env': [{'name': 'API_TOKEN', 'value': 'PLANTED'}, {'name': 'HOST', 'value': 'KEPT'}]}",
        "{'args': ['--password', 'PLANTED', '--token=PLANTED', '--host', 'KEPT']}",
        "{'credentials': {'alice': 'PLANTED', 'secretName': 'KEPT'}}",
        "{'source': {'helm': {'valuesObject': {'KEPT': 'PLANTED'}, 'values': 'a: PLANTED'}}}",
        "{'source': {'helm': {'parameters': [{'name': 'KEPT', 'value': 'PLANTED'}], 'values': '[PLANTED'}}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(HOLDERS); i++) {
        Masking masking = masking_with(NO_ANNOTATIONS);
        cJSON *object = parse(HOLDERS[i]);
        masking_apply(&masking, object);
        const char *yaml = yaml_of(arena, object);
        if (masking.redaction.held_secret || strstr(yaml, "PLANTED") || !strstr(yaml, "KEPT"))
            fail_msg("%s", yaml);
    }
}

TEST(what_only_points_to_a_secret_stays)
{
    static const char *const OBJECTS[] = {
        "{'kind': 'Gateway', 'certificateRefs': [{'kind': 'Secret', 'name': 'tls'}]}",
        "{'env': [{'name': 'PASSWORD', 'valueFrom': {'secretKeyRef': {'name': 'db', 'key': 'password'}}}]}",
        ("{'volumes': [{'secret': {'secretName': 'a', 'defaultMode': 420, 'items': [{'key': 'k', 'path': "
         "'p'}]}}]}"),
        "{'automountServiceAccountToken': true, 'imagePullSecrets': [{'name': 'a'}], 'useToken': 'yes'}",
        "{'annotations': {'checksum/secret': 'abc', 'secrets.example.com/role': 'web'}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(OBJECTS); i++) {
        Masking masking = masking_with(NO_ANNOTATIONS);
        masking_apply(&masking, parse(OBJECTS[i]));
        if (masking.redaction.held_anything)
            fail_msg("%s", OBJECTS[i]);
    }
}

TEST(without_argocd_cm_any_annotation_of_a_secret_may_be_sensitive)
{
    Masking masking = masking_with(NULL);
    cJSON *object = parse("{'kind': 'Secret', 'metadata': {'annotations': {'a': 'PLANTED'}}}");
    masking_apply(&masking, object);
    assert_null(strstr(yaml_of(arena, object), "PLANTED"));
}

TEST(a_mask_says_when_it_hides_a_change)
{
    Masking masking = masking_with(NO_ANNOTATIONS);
    cJSON *before = parse("{'password': 'a', 'token': 'b', 'url': 'amqp://me:c@queue'}"),
          *after = parse("{'password': 'x', 'token': 'b', 'url': 'amqp://me:y@queue'}");
    masking_apply_to_versions(&masking, before, after);
    assert_string_equal(yaml_of(arena, before),
                        "password: \"++++++++\"\ntoken: \"++++++++\"\nurl: amqp://***@queue\n");
    assert_string_equal(
        yaml_of(arena, after),
        "password: ++++++++ (changed)\ntoken: \"++++++++\"\nurl: amqp://***(changed)@queue\n");
}

TEST(the_cause_of_a_helm_error_outlives_any_command_line)
{
    GString *message = arena_string(arena);
    g_string_append(message,
                    "Failed to load target state: rpc error: code = Unknown desc = Manifest generation "
                    "error (cached): failed to execute helm template command: `helm template .");
    for (int i = 0; i < 300; i++)
        g_string_append_printf(message, " --set global.settings.option%d=some-value", i);
    g_string_append(message, "` failed exit status 1: a warning\nError: image.tag is required");
    assert_string_equal(error_essence(error_keep(arena, message->str)), "image.tag is required");
}

TEST(a_glob_may_have_any_number_of_choices)
{
    assert_true(text_glob("{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}-*", "dddddd-web/1"));
    assert_true(text_glob("{prod-{eu,us},stage}.[!a-c]?", "prod-us.dx"));
    assert_false(text_glob("{prod-{eu,us},stage}.[!a-c]?", "prod-usxdx"));
    assert_false(text_glob("{prod,stage}", "prod-eu"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_login_of_a_url_is_masked_and_nothing_else),
        CASE(a_secret_in_a_text_is_masked_and_what_follows_stays),
        CASE(references_switches_and_prose_stay),
        CASE(a_secret_beyond_the_cut_of_a_long_text_is_still_known),
        CASE(a_manifest_that_holds_a_secret_is_masked_and_known_to),
        CASE(a_value_that_git_has_in_the_open_is_masked_and_is_no_secret_to_leave_out),
        CASE(what_only_points_to_a_secret_stays),
        CASE(without_argocd_cm_any_annotation_of_a_secret_may_be_sensitive),
        CASE(a_mask_says_when_it_hides_a_change),
        CASE(the_cause_of_a_helm_error_outlives_any_command_line),
        CASE(a_glob_may_have_any_number_of_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
