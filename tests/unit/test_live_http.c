// HTTP responses as bytes, and the words that a refusal becomes.
#include "backend/live/http/http.h"
#include "backend/live/http/tunnel.h"
#include "backend/outcome.h"
#include "util/text.h"

#include <setjmp.h>

#include <cmocka.h>
#include <hiredis.h>

typedef struct {
    HttpParser parser;
    GString *body;
    size_t left_over;
} Parsed;

static Parsed parse_in_pieces(Arena *arena, const char *text, size_t piece_size)
{
    Parsed parsed = {.body = arena_string(arena)};
    for (ByteSpan rest = {text, strlen(text)}; rest.size > 0;) {
        ByteSpan input = byte_span_take(&rest, piece_size);
        while (input.size > 0 && http_wants_more(&parsed.parser)) {
            const ByteSpan body = http_parse(&parsed.parser, &input);
            g_string_append_len(parsed.body, body.bytes, (gssize)body.size);
        }
        parsed.left_over += input.size;
    }
    return parsed;
}

static void responses_read_the_same_however_they_are_split(void **)
{
    static const struct {
        const char *text, *body;
        HttpState state;
        int status;
        size_t left_over;
    } CASES[] = {
        {"HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nhello!", "hello", HTTP_COMPLETE, 200, 1},
        {"HTTP/1.1 403 No\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nhe\r\nA\r\nllo, world\r\n0\r\n",
         "hello, world", HTTP_COMPLETE, 403},
        {"HTTP/1.0 200 OK\n\nuntil the end", "until the end", HTTP_IN_BODY, 200},
        {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 404\r\nContent-Length: 0\r\n\r\n", "", HTTP_COMPLETE, 404},
        {"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\nframe", "", HTTP_COMPLETE, 101, 5},
        {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut", "cut", HTTP_IN_BODY, 200},
        {"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n", "", HTTP_MALFORMED, 200},
        {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nffffffffffffffff\r\n", "", HTTP_MALFORMED,
         200},
        {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nab\r\n", "a", HTTP_MALFORMED, 200},
        {"-ERR unknown command 'GET'\r\n", "", HTTP_MALFORMED, 0},
    };
    g_autoptr(Arena) arena = arena_new(0);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        for (size_t piece_size = 1; piece_size <= strlen(CASES[i].text); piece_size++) {
            const Parsed parsed = parse_in_pieces(arena, CASES[i].text, piece_size);
            assert_int_equal(parsed.parser.state, CASES[i].state);
            assert_int_equal(parsed.parser.head.status, CASES[i].status);
            assert_string_equal(parsed.body->str, CASES[i].body);
            assert_int_equal(parsed.left_over, CASES[i].left_over);
        }
    }
}

static void the_headers_that_matter_are_kept(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    const char *text = "HTTP/1.1 429 Too Many Requests\r\nRETRY-AFTER: 7\r\nContent-Encoding: gzip\r\n"
                       "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\n"
                       "sec-websocket-accept:  s3pPLMBiTxaQ9kYGzzhZRbK+xOo= \r\n\r\n";
    const HttpHead head = parse_in_pieces(arena, text, SIZE_MAX).parser.head;
    assert_int_equal(head.retry_after, 7);
    assert_int_equal(head.date, 784111777);
    assert_true(head.gzip);
    // The example of RFC 6455.
    assert_string_equal(head.websocket_accept, tunnel_accept_for(arena, "dGhlIHNhbXBsZSBub25jZQ=="));
}

static void an_endless_head_is_refused(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    const char *text = arena_printf(arena, "HTTP/1.1 200 OK\r\nCookie: %*s", HTTP_HEAD_LIMIT, "x");
    assert_int_equal(parse_in_pieces(arena, text, KIB).parser.state, HTTP_MALFORMED);
}

static const char *describe(Arena *arena, int status, const char *body)
{
    return http_refusal(arena, status, g_string_append(arena_string(arena), body)).error;
}

static void a_refusal_becomes_one_safe_line(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    assert_string_equal(describe(arena, 403, "{\"kind\":\"Status\",\"message\":\"pods is forbidden\"}"),
                        "pods is forbidden");
    assert_string_equal(describe(arena, 401, "{\"message\":\"Unauthorized\"}"),
                        "the credentials were not accepted (HTTP 401: Unauthorized)");
    assert_string_equal(describe(arena, 429, "Too many requests, please try again later.\n"),
                        "HTTP 429: Too many requests, please try again later.");
    assert_string_equal(describe(arena, 502,
                                 "<html>\r\n<head><title>502</title><style>p {}</style></head>\r\n"
                                 "<body><h1>Bad Gateway</h1><hr>nginx</body></html>"),
                        "HTTP 502: Bad Gateway nginx");
    assert_string_equal(describe(arena, 503, ""), "HTTP 503");
    assert_string_equal(describe(arena, 500, "a\x1b[2J\xff"), "HTTP 500: a\uFFFD[2J\uFFFD");
    assert_string_equal(describe(arena, 400, "bad header Authorization: Bearer eyJhbGci.eyJzdWIi.c2ln"),
                        "HTTP 400: bad header Authorization: Bearer ***");
    assert_true(strlen(describe(arena, 500, arena_printf(arena, "%09000d", 0))) < 200);
}

static void a_refusal_has_a_kind(void **)
{
    static const struct {
        const char *body;
        int status;
        ErrorKind kind;
    } CASES[] = {
        {"", 401, ERROR_LOGIN},
        {"<h1>Forbidden</h1>", 403, ERROR_FORBIDDEN},
        {"{\"kind\":\"Status\",\"message\":\"pods \\\"HTTP 404\\\" not found\"}", 404, ERROR_NOT_FOUND},
        {"404 page not found\n", 404, ERROR_NOT_FOUND},
        {"<h1>Not Found</h1>", 404, ERROR_OTHER},
        {"{\"message\":\"no Route matched with those values\"}", 404, ERROR_OTHER},
        {"", 409, ERROR_CONFLICT},
        {"", 410, ERROR_EXPIRED},
        {"{\"kind\":\"Status\",\"message\":\"Timeout: Too large resource version: 9\"}", 504,
         ERROR_FUTURE_VERSION},
        {"{\"kind\":\"Status\",\"message\":\"Timeout\"}", 504, ERROR_OTHER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new(0);
        const GString *body = g_string_append(arena_string(arena), CASES[i].body);
        assert_int_equal(http_refusal(arena, CASES[i].status, body).kind, CASES[i].kind);
    }
}

static ErrorKind kind_of_reply(int type, const char *text)
{
    return outcome_of_redis_reply(&(redisReply){.type = type, .str = (char *)text}).kind;
}

static void an_error_reply_has_a_kind(void **)
{
    assert_int_equal(kind_of_reply(REDIS_REPLY_STRING, "NOAUTH"), ERROR_NONE);
    assert_int_equal(kind_of_reply(REDIS_REPLY_ERROR, "NOAUTH Authentication required."), ERROR_LOGIN);
    assert_int_equal(kind_of_reply(REDIS_REPLY_ERROR, "ERR invalid password"), ERROR_LOGIN);
    assert_int_equal(kind_of_reply(REDIS_REPLY_ERROR, "NOPERM no access to 'password'"), ERROR_FORBIDDEN);
    assert_int_equal(kind_of_reply(REDIS_REPLY_ERROR, "ERR unknown command 'INFO'"), ERROR_UNSUPPORTED);
    assert_int_equal(kind_of_reply(REDIS_REPLY_ERROR, "LOADING"), ERROR_OTHER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(responses_read_the_same_however_they_are_split),
        cmocka_unit_test(the_headers_that_matter_are_kept),
        cmocka_unit_test(an_endless_head_is_refused),
        cmocka_unit_test(a_refusal_becomes_one_safe_line),
        cmocka_unit_test(a_refusal_has_a_kind),
        cmocka_unit_test(an_error_reply_has_a_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
