// Listing a kubeconfig's contexts, and finding those of a server.
#include "backend/live/live.h"
#include "check.h"

#include <ev.h>
#include <glib/gstdio.h>
#include <unistd.h>

static const char KUBECONFIG[] =
    "current-context: prod\n"
    "clusters:\n"
    "- {name: prod, cluster: {server: 'https://prod.test'}}\n"
    "- {name: copy, cluster: {server: 'HTTPS://Prod.Test:443/', extensions: [{name: x, extension: 1}]}}\n"
    "- {name: proxied, cluster: {server: 'https://prod.test', proxy-url: 'socks5://localhost:1'}}\n"
    "- {name: c-1, cluster: {server: 'https://rancher.test/k8s/clusters/c-1'}}\n"
    "- {name: c-2, cluster: {server: 'https://rancher.test/k8s/clusters/c-2'}}\n"
    "- {name: broken, cluster: {server: 'ftp://prod.test'}}\n"
    "users:\n"
    "- {name: jane, user: {token: a}}\n"
    "- {name: jane-again, user: {token: a, as: null}}\n"
    "- {name: jane-as-root, user: {token: a, as: root}}\n"
    "contexts:\n"
    "- {name: prod-web, context: {cluster: prod, user: jane, namespace: web}}\n"
    "- {name: prod, context: {cluster: prod, user: jane}}\n"
    "- {name: prod-copy, context: {cluster: copy, user: jane-again}}\n"
    "- {name: root, context: {cluster: prod, user: jane-as-root}}\n"
    "- {name: proxied, context: {cluster: proxied, user: jane}}\n"
    "- {name: one, context: {cluster: c-1, user: jane}}\n"
    "- {name: two, context: {cluster: c-2}}\n"
    "- {name: broken, context: {cluster: broken}}\n"
    "- {name: dangling, context: {cluster: gone}}\n"
    "- {name: '', context: {cluster: c-1}}\n";

static void remove_file(void *path)
{
    g_remove(path);
}

static void remove_file_and_folder(void *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    remove_file(path);
    remove_file(folder);
    g_free(path);
}

static void overwrite(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    g_assert(file);
    fputs(text, file);
    fclose(file);
}

// In a folder of its own.
static const char *write_file(const char *text)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const char *path = arena_own(arena, g_build_filename(folder, "config", NULL), remove_file_and_folder);
    overwrite(path, text);
    return path;
}

static const char *all_of(const char *path)
{
    return text_join(arena, live_contexts(arena, &(LiveOptions){.kubeconfig = path}, NULL), 20);
}

static const char *of_server(const char *path, const char *server)
{
    const LiveOptions options = {.kubeconfig = path};
    return text_join(arena, live_contexts_of_server(arena, &options, server, NULL), 20);
}

TEST(all_are_listed_in_order)
{
    assert_string_equal(all_of(write_file(KUBECONFIG)),
                        "broken, dangling, one, prod, prod-copy, prod-web, proxied, root, two");
}

TEST(servers_are_compared_as_urls_and_twins_count_once)
{
    static const char *const CASES[][2] = {
        {"https://prod.test", "prod, proxied, root"},
        {"Https://PROD.test:443//", "prod, proxied, root"},
        {"https://prod.test:6443", ""},
        {"http://prod.test:443", ""},
        {"https://rancher.test/k8s/clusters/c-1/", "one"},
        {"https://rancher.test/k8s/clusters/c-2", "two"},
        {"https://rancher.test/k8s/clusters/C-2", ""},
        {"https://rancher.test", ""},
        {"ftp://prod.test", ""},
        {"", ""},
        {NULL, ""},
    };
    const char *path = write_file(KUBECONFIG);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_string_equal(of_server(path, CASES[i][0]), CASES[i][1]);
}

static const char *write_context(const char *name, const char *user)
{
    return write_file(arena_printf(arena,
                                   "clusters: [{name: %s, cluster: {server: 'https://k.test'}}]\n"
                                   "users: [{name: %s, user: %s}]\n"
                                   "contexts: [{name: %s, context: {cluster: %s, user: %s}}]\n",
                                   name, name, user, name, name, name));
}

TEST(a_relative_path_is_another_file_in_another_folder)
{
    static const char *const CASES[][2] = {{"{tokenFile: token}", "a, b"},
                                           {"{tokenFile: /token}", "a"},
                                           {"{exec: {command: ./login}}", "a, b"},
                                           {"{exec: {command: login}}", "a"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const char *a = write_context("a", CASES[i][0]), *b = write_context("b", CASES[i][0]);
        g_setenv("KUBECONFIG", arena_printf(arena, "%s:%s", a, b), true);
        assert_string_equal(of_server(NULL, "https://k.test"), CASES[i][1]);
    }
}

TEST(no_kubeconfig_is_no_error_and_a_broken_one_is)
{
    g_setenv("KUBECONFIG", "/nonexistent", true);
    assert_string_equal(all_of(NULL), "");
    assert_string_equal(of_server(NULL, "https://prod.test"), "");
    const LiveOptions options = {.kubeconfig = write_file("contexts: 1")};
    g_autoptr(GError) error = NULL;
    assert_null(live_contexts(arena, &options, &error));
    assert_true(text_has(error->message, "must be a list"));
}

TEST(a_change_is_seen_and_leaves_an_open_backend_alone)
{
    const char *path = write_context("a", "{}");
    Backend *backend = live_open(EV_DEFAULT, &(LiveOptions){.kubeconfig = path, .context = "a"}, NULL);
    overwrite(path, "contexts: [{name: b}]");
    assert_string_equal(all_of(path), "b");
    overwrite(path, "contexts: [{name: c}]");
    assert_string_equal(all_of(path), "c");
    assert_string_equal(backend->contexts[0], "a");
    assert_string_equal(backend->server, "https://k.test");
    backend->ops->close(backend);
}

// As with --kubeconfig <(command).
TEST(a_pipe_can_be_asked_twice)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], KUBECONFIG, strlen(KUBECONFIG)), strlen(KUBECONFIG));
    close(ends[1]);
    const char *path = arena_printf(arena, "/dev/fd/%d", ends[0]);
    for (int i = 0; i < 2; i++)
        assert_string_equal(of_server(path, "https://rancher.test/k8s/clusters/c-1"), "one");
    close(ends[0]);
}

TEST(a_name_that_is_missing_opens_nothing)
{
    const char *path = write_file(KUBECONFIG);
    static const char *const NAMES[] = {"gone", "in-cluster", "dangling"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        assert_null(live_open(EV_DEFAULT, &(LiveOptions){.kubeconfig = path, .context = NAMES[i]}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(all_are_listed_in_order),
        CASE(servers_are_compared_as_urls_and_twins_count_once),
        CASE(a_relative_path_is_another_file_in_another_folder),
        CASE(no_kubeconfig_is_no_error_and_a_broken_one_is),
        CASE(a_change_is_seen_and_leaves_an_open_backend_alone),
        CASE(a_pipe_can_be_asked_twice),
        CASE(a_name_that_is_missing_opens_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
