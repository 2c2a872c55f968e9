// Several backends, real plugins and one terminal. The server refuses connections, so a request that gets
// that far was given a credential.
#include "backend/live/live.h"
#include "check.h"

#include <arpa/inet.h>
#include <ev.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define ASKS "read -r answer"
#define LOGGED_IN "Connection refused"

typedef struct {
    Backend *backend;
    Outcome outcome;
    bool done;
} Client;

static int keyboard, port;
static const char *folder;
static int loans;
static const Client *borrower;

static void lend(void *client)
{
    assert_null(borrower);
    borrower = client;
    loans++;
}

static void reclaim(void *client)
{
    assert_ptr_equal(borrower, client);
    borrower = NULL;
}

static const char *in_folder(const char *name)
{
    return arena_printf(arena, "%s/%s", folder, name);
}

static const char *read_file(const char *name)
{
    char *text = NULL;
    return g_file_get_contents(in_folder(name), &text, NULL, NULL) ? arena_own(arena, text, g_free) : "";
}

static int set_up(void **state)
{
    open_arena(state);
    folder = arena_own(arena, g_dir_make_tmp(NULL, NULL), g_free);
    loans = 0;
    tcflush(STDIN_FILENO, TCIFLUSH);
    return 0;
}

static int tear_down(void **state)
{
    static const char *const FILES[] = {"config", "runs", "info", "ready", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++)
        g_remove(in_folder(FILES[i]));
    close_arena(state);
    const bool left_a_watcher = ev_run(EV_DEFAULT, EVRUN_NOWAIT);
    return left_a_watcher || borrower;
}

// The script runs in the test's folder, and then a token is printed. Without `screen` it is as in a command.
static Client *open_with(const char *script, const char *mode, bool background, bool screen)
{
    const char *kubeconfig = arena_printf(
        arena,
        "clusters: [{name: c, cluster: {server: 'https://127.0.0.1:%d', insecure-skip-tls-verify: true}}]\n"
        "contexts: [{name: x, context: {cluster: c, user: u}}]\n"
        "users:\n- name: u\n  user:\n    exec:\n"
        "      apiVersion: client.authentication.k8s.io/v1\n"
        "      interactiveMode: %s\n      command: sh\n      args:\n      - -ec\n      - |\n"
        "        cd %s; printf x >>runs; echo \"$KUBERNETES_EXEC_INFO\" >info; %s\n"
        "        echo '{\"kind\":\"ExecCredential\",\"apiVersion\":\"client.authentication.k8s.io/v1\","
        "\"status\":{\"token\":\"t\"}}'\n",
        port, mode, folder, script);
    g_remove(in_folder("config"));
    g_file_set_contents_full(in_folder("config"), kubeconfig, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    Client *client = ARENA_NEW(arena, Client, 1);
    LiveOptions options = {.kubeconfig = in_folder("config"), .context = "x", .background = background};
    if (screen)
        options.terminal = (TerminalLoan){.lend = lend, .reclaim = reclaim, .context = client};
    client->backend = live_open(EV_DEFAULT, &options, NULL);
    assert_non_null(client->backend);
    return client;
}

static Client *open_in_front(const char *script)
{
    return open_with(script, "IfAvailable", false, true);
}

static Client *open_behind(const char *script)
{
    return open_with(script, "IfAvailable", true, true);
}

static void close_client(const Client *client)
{
    client->backend->ops->close(client->backend);
}

static void on_done(void *context, const Outcome *outcome)
{
    Client *client = context;
    client->outcome = (Outcome){.kind = outcome->kind, .error = arena_strdup(arena, outcome->error)};
    client->done = true;
}

static Client *ask(Client *client)
{
    client->done = false;
    client->backend->ops->request(client->backend, &(ApiRequest){.path = "/api"},
                                  (Sink){.done = on_done, .context = client});
    return client;
}

static void turn(void)
{
    ev_run(EV_DEFAULT, EVRUN_NOWAIT);
    g_usleep(G_TIME_SPAN_MILLISECOND);
}

static void expect(const Client *client, const char *words)
{
    while (!client->done)
        turn();
    if (!text_has(client->outcome.error, words))
        fail_msg("\"%s\" is not in: %s", words, client->outcome.error);
}

static void expect_login_error(const Client *client, const char *words)
{
    expect(client, "needs a login");
    expect(client, words);
    assert_int_equal(client->outcome.kind, ERROR_LOGIN);
}

static void await_loan(int count)
{
    while (loans < count)
        turn();
}

static void await_file(const char *name, const char *text)
{
    while (!text_has(read_file(name), text))
        turn();
}

static void press_enter(void)
{
    assert_int_equal(write(keyboard, "\n", 1), 1);
}

TEST(logins_take_turns_and_hold_up_nobody_else)
{
    Client *first = ask(open_in_front(ASKS " # 1"));
    await_loan(1);
    Client *second = ask(open_in_front(ASKS " # 2")), *quiet = ask(open_in_front("true"));
    expect(quiet, LOGGED_IN);
    assert_ptr_equal(borrower, first);
    press_enter();
    expect(first, LOGGED_IN);
    await_loan(2);
    assert_ptr_equal(borrower, second);
    press_enter();
    expect(second, LOGGED_IN);
    close_client(first);
    close_client(second);
    close_client(quiet);
}

TEST(without_a_screen_a_login_holds_up_nobody_either)
{
    Client *first = ask(open_with("echo 1 >ready; " ASKS, "IfAvailable", false, false));
    await_file("ready", "1");
    Client *second = ask(open_with("echo 2 >ready; " ASKS, "IfAvailable", false, false));
    Client *quiet = ask(open_with("true", "IfAvailable", false, false));
    expect(quiet, LOGGED_IN);
    await_file("ready", "2");
    press_enter();
    expect(first, LOGGED_IN);
    assert_false(second->done);
    press_enter();
    expect(second, LOGGED_IN);
    close_client(first);
    close_client(second);
    close_client(quiet);
}

TEST(one_login_serves_all_with_the_same_plugin_even_after_a_close)
{
    Client *first = ask(open_in_front(ASKS)), *second = ask(open_in_front(ASKS));
    await_loan(1);
    press_enter();
    expect(first, LOGGED_IN);
    expect(second, LOGGED_IN);
    close_client(first);
    close_client(second);
    const char *runs = read_file("runs");
    Client *later = ask(open_behind(ASKS));
    expect(later, LOGGED_IN);
    close_client(later);
    assert_int_equal(loans, 1);
    assert_string_equal(read_file("runs"), runs);
}

TEST(a_close_hands_the_terminal_on_as_it_was)
{
    const char *script = "stty -echo; echo 1 >ready; " ASKS "; stty echo";
    Client *first = ask(open_in_front(script));
    await_file("ready", "1");
    Client *sharing = ask(open_in_front(script)), *waiting = ask(open_in_front("echo 2 >ready; " ASKS));
    await_file("ready", "2");
    for (int i = 0; i < 50; i++)
        turn();
    close_client(waiting);
    close_client(first);
    struct termios modes;
    tcgetattr(STDIN_FILENO, &modes);
    assert_true(modes.c_lflag & ECHO);
    await_loan(2);
    assert_ptr_equal(borrower, sharing);
    // The plugin that was killed may still take one line with it.
    press_enter();
    press_enter();
    expect(sharing, LOGGED_IN);
    close_client(sharing);
}

TEST(the_background_has_no_terminal_and_the_foreground_logs_in_at_once)
{
    Client *client = ask(open_behind(ASKS " </dev/tty"));
    expect_login_error(client, "/dev/tty");
    assert_true(text_has(read_file("info"), "\"interactive\":false"));
    assert_int_equal(loans, 0);
    live_set_background(client->backend, false);
    ask(client);
    while (loans == 0 && !client->done)
        turn();
    press_enter();
    expect(client, LOGGED_IN);
    assert_true(text_has(read_file("info"), "\"interactive\":true"));
    close_client(client);
}

TEST(the_background_does_not_run_a_plugin_that_always_asks)
{
    Client *client = ask(open_with("true", "Always", true, true));
    expect_login_error(client, "interactiveMode: Always");
    assert_string_equal(read_file("runs"), "");
    close_client(client);
}

TEST(the_background_waits_for_no_person)
{
    Client *front = ask(open_in_front(ASKS));
    await_loan(1);
    Client *sharing = ask(open_behind(ASKS)), *alone = ask(open_behind("echo Enter WXYZ >&2; sleep 600"));
    expect_login_error(alone, "did not finish");
    expect_login_error(sharing, "under way");
    press_enter();
    expect(front, LOGGED_IN);
    expect(ask(sharing), LOGGED_IN);
    assert_int_equal(loans, 1);
    close_client(front);
    close_client(sharing);
    close_client(alone);
}

TEST(a_run_follows_its_backend_to_the_front_and_back)
{
    Client *client = ask(open_behind("echo 1 >ready; " ASKS " || sleep 600"));
    while (!*read_file("ready") && !client->done)
        turn();
    live_set_background(client->backend, false);
    ask(client);
    await_loan(1);
    live_set_background(client->backend, true);
    assert_null(borrower);
    close_client(client);
}

static int count_descriptors(void)
{
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    int count = 0;
    while (g_dir_read_name(descriptors))
        count++;
    return count;
}

TEST(a_close_leaves_no_descriptor)
{
    const int before = count_descriptors();
    Client *served = ask(open_behind("true")), *waiting = ask(open_in_front(ASKS));
    expect(served, LOGGED_IN);
    await_loan(1);
    close_client(served);
    close_client(waiting);
    assert_int_equal(count_descriptors(), before);
}

// A session with a terminal on standard input, and a port on which nothing listens.
static bool set_scene(void)
{
    keyboard = posix_openpt(O_RDWR | O_NOCTTY);
    if (setsid() < 0 || keyboard < 0 || unlockpt(keyboard) != 0)
        return false;
    const int terminal = open(ptsname(keyboard), O_RDWR);
    if (terminal < 0 || ioctl(terminal, TIOCSCTTY, 0) != 0 || dup2(terminal, STDIN_FILENO) < 0)
        return false;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int holder = socket(AF_INET, SOCK_STREAM, 0);
    if (holder < 0 || bind(holder, (struct sockaddr *)&address, size) != 0)
        return false;
    getsockname(holder, (struct sockaddr *)&address, &size);
    port = ntohs(address.sin_port);
    // Closing the keyboard at the exit hangs the terminal up.
    signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(10 * MINUTE);
    return true;
}

#define LOGIN_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    // The leader of a process group cannot start a session.
    int status = 0;
    if (fork() != 0)
        return wait(&status) < 0 || status != 0;
    const struct CMUnitTest tests[] = {
        LOGIN_TEST(logins_take_turns_and_hold_up_nobody_else),
        LOGIN_TEST(without_a_screen_a_login_holds_up_nobody_either),
        LOGIN_TEST(one_login_serves_all_with_the_same_plugin_even_after_a_close),
        LOGIN_TEST(a_close_hands_the_terminal_on_as_it_was),
        LOGIN_TEST(the_background_has_no_terminal_and_the_foreground_logs_in_at_once),
        LOGIN_TEST(the_background_does_not_run_a_plugin_that_always_asks),
        LOGIN_TEST(the_background_waits_for_no_person),
        LOGIN_TEST(a_run_follows_its_backend_to_the_front_and_back),
        LOGIN_TEST(a_close_leaves_no_descriptor),
    };
    return set_scene() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
