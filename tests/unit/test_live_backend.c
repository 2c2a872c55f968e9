// The promises of backend.h, against a loopback server that answers each read with the next scripted reply.
#include "backend/live/live.h"
#include "backend/live/rota.h"
#include "util/text.h"

#include <arpa/inet.h>
#include <ev.h>
#include <hiredis/hiredis.h>
#include <setjmp.h>
#include <unistd.h>
#include <zlib.h>

#include <cmocka.h>

#define OK_HEAD "HTTP/1.1 200 OK\r\n"
#define IS_MASTER "*1\r\n$6\r\nmaster\r\n"
#define HANG_UP ""

typedef struct {
    Arena *arena;
    Backend *backend;
    int port;
    ev_io listener, connection;
    GQueue replies; // of GString; an empty one closes the connection
    GString *heard;
    int connections;

    Handle handle;
    bool cancel_on_data;
    size_t received, largest_piece;
    int calls_back;
    Outcome outcome;
    GString *answers; // of Redis
} Scene;

static void hang_up(Scene *scene)
{
    if (ev_is_active(&scene->connection)) {
        ev_io_stop(EV_DEFAULT, &scene->connection);
        close(scene->connection.fd);
    }
}

static void on_request(struct ev_loop *, ev_io *watcher, int)
{
    Scene *scene = watcher->data;
    char bytes[4 * KIB];
    const ssize_t size = read(watcher->fd, bytes, sizeof bytes);
    g_string_append_len(scene->heard, bytes, MAX(size, 0));
    const GString *reply = size > 0 ? g_queue_pop_head(&scene->replies) : NULL;
    if (reply)
        assert_int_equal(write(watcher->fd, reply->str, reply->len), reply->len);
    if (size <= 0 || (reply && reply->len == 0))
        hang_up(scene);
}

static void on_connection(struct ev_loop *loop, ev_io *watcher, int)
{
    Scene *scene = watcher->data;
    hang_up(scene);
    scene->connections++;
    ev_io_init(&scene->connection, on_request, accept(watcher->fd, NULL, NULL), EV_READ);
    ev_io_start(loop, &scene->connection);
}

static void listen_on_loopback(Scene *scene)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    g_assert(listener >= 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, size) || listen(listener, 8), 0);
    getsockname(listener, (struct sockaddr *)&address, &size);
    scene->port = ntohs(address.sin_port);
    ev_io_init(&scene->listener, on_connection, listener, EV_READ);
    scene->listener.data = scene->connection.data = scene;
    ev_io_start(EV_DEFAULT, &scene->listener);
}

static int set_up(void **state)
{
    Arena *arena = arena_new(0);
    Scene *scene = *state = ARENA_NEW(arena, Scene, 1);
    *scene = (Scene){arena, .heard = arena_string(arena), .answers = arena_string(arena)};
    listen_on_loopback(scene);
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    const char *kubeconfig = arena_printf(arena,
                                          "clusters: [{name: c, cluster: {server: 'http://127.0.0.1:%d'}}]\n"
                                          "users: [{name: u, user: {token: hunter2}}]\n"
                                          "contexts: [{name: x, context: {cluster: c, user: u}}]\n",
                                          scene->port);
    g_file_set_contents_full(path, kubeconfig, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    scene->backend = live_open(EV_DEFAULT, &(LiveOptions){path, "x"}, NULL);
    unlink(path);
    const RedisRoute route = {.host = "127.0.0.1", .port = scene->port};
    scene->backend->ops->redis_aim(scene->backend, &(RedisTarget){&route, 1});
    return 0;
}

static int tear_down(void **state)
{
    Scene *scene = *state;
    scene->backend->ops->close(scene->backend);
    const int calls_back = scene->calls_back;
    hang_up(scene);
    ev_io_stop(EV_DEFAULT, &scene->listener);
    close(scene->listener.fd);
    const bool left_a_watcher = ev_run(EV_DEFAULT, EVRUN_NOWAIT);
    const bool called_back = scene->calls_back != calls_back;
    g_queue_clear(&scene->replies);
    arena_free(scene->arena);
    return left_a_watcher || called_back;
}

static GString *script(Scene *scene, const char *reply)
{
    GString *bytes = g_string_append(arena_string(scene->arena), reply);
    g_queue_push_tail(&scene->replies, bytes);
    return bytes;
}

static void script_gzipped_zeros(Scene *scene, size_t count, size_t bytes_withheld)
{
    z_stream deflater = {.next_in = arena_alloc(scene->arena, count), .avail_in = (uInt)count};
    char packed[16 * KIB];
    deflater.next_out = (Bytef *)packed;
    deflater.avail_out = sizeof packed;
    deflateInit2(&deflater, Z_BEST_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    assert_int_equal(deflate(&deflater, Z_FINISH), Z_STREAM_END);
    const size_t size = deflater.total_out - bytes_withheld;
    deflateEnd(&deflater);
    const char *head =
        arena_printf(scene->arena, OK_HEAD "Content-Encoding: gzip\r\nContent-Length: %zu\r\n\r\n", size);
    g_string_append_len(script(scene, head), packed, (gssize)size);
}

static void on_data(void *context, const char *, size_t size)
{
    Scene *scene = context;
    scene->received += size;
    scene->largest_piece = MAX(scene->largest_piece, size);
    if (scene->cancel_on_data) {
        scene->backend->ops->cancel(scene->backend, scene->handle);
        scene->calls_back++;
    }
}

static void on_done(void *context, const Outcome *outcome)
{
    Scene *scene = context;
    scene->backend->ops->cancel(scene->backend, scene->handle);
    assert_int_equal(outcome->kind == ERROR_NONE, outcome->error == NULL);
    scene->outcome = *outcome;
    scene->outcome.error = arena_strdup(scene->arena, outcome->error);
    scene->calls_back++;
}

static void run_until_called_back(Scene *scene, int count)
{
    for (const int wanted = scene->calls_back + count; scene->calls_back < wanted;)
        ev_run(EV_DEFAULT, EVRUN_ONCE);
}

static void call(Scene *scene, HttpMethod method)
{
    const ApiRequest request = {method, "/api", method == HTTP_GET ? NULL : "{}"};
    scene->handle = scene->backend->ops->request(scene->backend, &request, (Sink){on_data, on_done, scene});
    run_until_called_back(scene, 1);
}

static void gzip_comes_in_small_pieces_and_must_be_whole(void **state)
{
    Scene *scene = *state;
    script_gzipped_zeros(scene, 8 * MIB, 0);
    call(scene, HTTP_GET);
    assert_null(scene->outcome.error);
    assert_int_equal(scene->received, 8 * MIB);
    assert_true(scene->largest_piece <= 64 * KIB);

    script_gzipped_zeros(scene, MIB, 4);
    call(scene, HTTP_GET);
    assert_true(text_has(scene->outcome.error, "cut off"));
}

static void nothing_follows_a_cancel_from_inside_the_sink(void **state)
{
    Scene *scene = *state;
    script_gzipped_zeros(scene, 8 * MIB, 0);
    scene->cancel_on_data = true;
    call(scene, HTTP_GET);
    for (int turn = 0; turn < 100; turn++)
        ev_run(EV_DEFAULT, EVRUN_NOWAIT);
    assert_int_equal(scene->calls_back, 1);
    assert_int_equal(scene->received, scene->largest_piece);
}

// The socket is full at every turn, and the sink takes no time, so only the bound on bytes holds it back.
static void a_flood_comes_in_small_pieces_and_a_bounded_amount_a_turn(void **state)
{
    Scene *scene = *state;
    script(scene, OK_HEAD "Transfer-Encoding: chunked\r\n\r\n");
    const ApiRequest request = {.path = "/log?follow=true", .watch = true};
    scene->backend->ops->request(scene->backend, &request, (Sink){on_data, on_done, scene});
    while (scene->replies.length > 0)
        ev_run(EV_DEFAULT, EVRUN_ONCE);
    GString *lines = arena_string(scene->arena);
    while (lines->len < MIB)
        g_string_append_printf(lines, "40\r\n%63s\n\r\n", "a line");
    for (size_t sent = 0; scene->received < 8 * MIB;) {
        const size_t before = scene->received, at = sent % lines->len;
        const ssize_t size = send(scene->connection.fd, lines->str + at, lines->len - at, MSG_DONTWAIT);
        sent += (size_t)MAX(size, 0);
        ev_run(EV_DEFAULT, EVRUN_NOWAIT);
        assert_true(scene->received - before <= 256 * KIB);
        assert_int_equal(scene->calls_back, 0);
    }
    assert_true(scene->largest_piece <= 4 * KIB);
}

// With no time to share, one works in each turn, though the first always asks first.
static void a_rota_starves_nobody(void **)
{
    Rota rota = {.seconds = -INFINITY};
    unsigned rounds[3] = {};
    g_autoptr(GString) order = g_string_new(NULL);
    for (int turn = 0; turn < 6; turn++) {
        ev_run(EV_DEFAULT, EVRUN_NOWAIT);
        for (int worker = 0; worker < 3; worker++)
            if (rota_admits(&rota, EV_DEFAULT, &rounds[worker]))
                g_string_append_printf(order, "%d", worker);
        g_string_append_c(order, ' ');
    }
    assert_string_equal(order->str, "0 1 2 0 1 2 ");
}

static void a_refusal_has_its_words_and_no_body(void **state)
{
    Scene *scene = *state;
    script(scene, "HTTP/1.1 429 x\r\nRetry-After: 3\r\nContent-Length: 9\r\n\r\nslow down");
    call(scene, HTTP_GET);
    assert_int_equal(scene->outcome.status, 429);
    assert_int_equal(scene->outcome.retry_after, 3);
    assert_string_equal(scene->outcome.error, "HTTP 429: slow down");

    // It has no end, and none is waited for.
    script(scene, arena_printf(scene->arena, "HTTP/1.1 500 x\r\n\r\noops%*s", 20 * KIB, ""));
    call(scene, HTTP_GET);
    assert_string_equal(scene->outcome.error, "HTTP 500: oops");
    assert_int_equal(scene->received, 0);
    assert_false(text_has(scene->heard->str, "hunter2"));
}

static void a_patch_is_not_sent_again(void **state)
{
    Scene *scene = *state;
    script(scene, OK_HEAD "Content-Length: 0\r\n\r\n");
    call(scene, HTTP_GET);
    script(scene, HANG_UP);
    script(scene, OK_HEAD "Content-Length: 0\r\n\r\n");
    call(scene, HTTP_PATCH);
    assert_int_equal(scene->outcome.status, 0);
    assert_ptr_equal(strstr(scene->heard->str, "PATCH"), g_strrstr(scene->heard->str, "PATCH"));
    assert_true(text_has(scene->heard->str, "Content-Type: application/merge-patch+json\r\n"));
}

static void the_clock_is_the_servers(void **state)
{
    Scene *scene = *state;
    script(scene, OK_HEAD "Date: Sun, 09 Sep 2001 01:46:40 GMT\r\nContent-Length: 0\r\n\r\n");
    call(scene, HTTP_GET);
    assert_in_range(scene->backend->ops->now(scene->backend), 1000000000, 1000000000 + HOUR);
}

static void on_redis(void *context, const redisReply *reply, const Outcome *outcome)
{
    Scene *scene = context;
    g_string_append_printf(scene->answers, "%s;", reply ? reply->str : strstr(outcome->error, ": ") + 2);
    scene->backend->ops->cancel(scene->backend, scene->handle);
    scene->calls_back++;
}

static Handle ping(Scene *scene)
{
    const RedisCommand command = {(const char *[]){"PING"}, (const size_t[]){4}, 1};
    return scene->backend->ops->redis(scene->backend, &command, on_redis, scene);
}

static void redis_answers_in_order_around_a_cancel(void **state)
{
    Scene *scene = *state;
    script(scene, IS_MASTER);
    script(scene, "+a\r\n+b\r\n-c\r\n");
    ping(scene);
    scene->handle = ping(scene);
    ping(scene);
    run_until_called_back(scene, 2);
    assert_string_equal(scene->answers->str, "a;c;");
}

static void redis_hides_one_cut_of_an_idle_connection(void **state)
{
    Scene *scene = *state;
    const char *replies[] = {IS_MASTER, "+a\r\n", HANG_UP, IS_MASTER, "+b\r\n", HANG_UP, IS_MASTER, HANG_UP};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++)
        script(scene, replies[i]);
    for (int i = 0; i < 3; i++) {
        ping(scene);
        run_until_called_back(scene, 1);
    }
    assert_string_equal(scene->answers->str, "a;b;the connection was closed;");
    assert_int_equal(scene->connections, 3);
}

static void a_broken_reply_fails_the_queue_and_the_next_command_starts_afresh(void **state)
{
    Scene *scene = *state;
    const char *replies[] = {IS_MASTER, "*2000000000\r\n", IS_MASTER, "+a\r\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++)
        script(scene, replies[i]);
    ping(scene);
    ping(scene);
    run_until_called_back(scene, 2);
    ping(scene);
    run_until_called_back(scene, 1);
    assert_string_equal(scene->answers->str, "a reply has more than 1000000 elements;"
                                             "a reply has more than 1000000 elements;a;");
}

static void count_call(void *context)
{
    ((Scene *)context)->calls_back++;
}

// tear_down checks that nothing is left.
static void close_ends_what_is_under_way(void **state)
{
    Scene *scene = *state;
    const BackendOps *ops = scene->backend->ops;
    const Sink sink = {on_data, on_done, scene};
    ops->request(scene->backend, &(ApiRequest){.path = "/api", .watch = true}, sink);
    while (scene->heard->len == 0)
        ev_run(EV_DEFAULT, EVRUN_ONCE);
    ops->scrape(scene->backend, &(PodPort){"argocd", "pod", NULL, 8082}, sink);
    ops->after(scene->backend, 0, count_call, scene);
    ping(scene);
    assert_int_equal(scene->calls_back, 0);
}

#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(gzip_comes_in_small_pieces_and_must_be_whole),
        SCENE_TEST(nothing_follows_a_cancel_from_inside_the_sink),
        SCENE_TEST(a_flood_comes_in_small_pieces_and_a_bounded_amount_a_turn),
        cmocka_unit_test(a_rota_starves_nobody),
        SCENE_TEST(a_refusal_has_its_words_and_no_body),
        SCENE_TEST(a_patch_is_not_sent_again),
        SCENE_TEST(the_clock_is_the_servers),
        SCENE_TEST(redis_answers_in_order_around_a_cancel),
        SCENE_TEST(redis_hides_one_cut_of_an_idle_connection),
        SCENE_TEST(a_broken_reply_fails_the_queue_and_the_next_command_starts_afresh),
        SCENE_TEST(close_ends_what_is_under_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
