// Parses HTTP/1.1 responses as they arrive, and turns a refusal into an Outcome.
#include "backend/live/http/http.h"

#include "backend/outcome.h"
#include "util/json.h"
#include "util/text.h"

#include <curl/curl.h>

constexpr int EXCERPT_LENGTH = 160;
constexpr int LONGEST_RETRY_AFTER = 5 * MINUTE;

static bool parse_size(const char *text, guint base, int64_t *size)
{
    guint64 number = 0;
    const bool valid = g_ascii_string_to_unsigned(text, base, 0, INT64_MAX, &number, NULL);
    *size = (int64_t)number;
    return valid;
}

static bool read_status_line(HttpHead *head, const char *line)
{
    const char *space = strchr(line, ' ');
    char code[4] = "";
    g_strlcpy(code, space ? space + 1 : "", sizeof code);
    *head = (HttpHead){.status = MAX(text_to_int(code), 0), .length = -1};
    return head->status >= 100;
}

static double read_date(const char *text)
{
    const time_t date = curl_getdate(text, NULL);
    return date < 0 ? 0 : (double)date;
}

static bool read_header(HttpHead *head, const char *name, const char *value)
{
    if (!g_ascii_strcasecmp(name, "Content-Length"))
        return parse_size(value, 10, &head->length);
    if (!g_ascii_strcasecmp(name, "Transfer-Encoding"))
        head->chunked = !g_ascii_strcasecmp(value, "chunked");
    else if (!g_ascii_strcasecmp(name, "Content-Encoding"))
        head->gzip = !g_ascii_strcasecmp(value, "gzip");
    else if (!g_ascii_strcasecmp(name, "Date"))
        head->date = read_date(value);
    else if (!g_ascii_strcasecmp(name, "Retry-After"))
        head->retry_after = CLAMP(text_to_int(value), 0, LONGEST_RETRY_AFTER);
    else if (!g_ascii_strcasecmp(name, "Sec-WebSocket-Accept"))
        g_strlcpy(head->websocket_accept, value, sizeof head->websocket_accept);
    return true;
}

bool http_head_add(HttpHead *head, ByteSpan line)
{
    g_autofree char *text = g_strndup(line.bytes, line.size);
    if (g_str_has_prefix(text, "HTTP/"))
        return read_status_line(head, text);
    char *colon = strchr(text, ':');
    if (!colon || !head->status)
        return head->status != 0;
    *colon = '\0';
    return read_header(head, text, g_strstrip(colon + 1));
}

// Collects a line, and returns it once it is whole.
static char *take_line(HttpParser *parser, ByteSpan *input)
{
    const char *end = memchr(input->bytes, '\n', input->size);
    const ByteSpan part = byte_span_take(input, end ? (size_t)(end + 1 - input->bytes) : input->size);
    const size_t kept = MIN(part.size, sizeof parser->line - 1 - parser->line_size);
    memcpy(parser->line + parser->line_size, part.bytes, kept);
    parser->line_size += kept;
    parser->line[parser->line_size] = '\0';
    parser->head_size += part.size;
    if (!end)
        return NULL;
    parser->line_size = 0;
    return g_strchomp(parser->line);
}

static HttpState after_head(HttpParser *parser)
{
    const HttpHead *head = &parser->head;
    if (head->status < HTTP_OK)
        return head->status == HTTP_SWITCHING_PROTOCOLS ? HTTP_COMPLETE : HTTP_IN_HEAD;
    if (head->chunked)
        return HTTP_IN_CHUNK_SIZE;
    parser->remaining = head->length;
    return head->length == 0 ? HTTP_COMPLETE : HTTP_IN_BODY;
}

static HttpState after_line(HttpParser *parser, char *line)
{
    if (parser->state == HTTP_IN_CHUNK_END)
        return *line ? HTTP_MALFORMED : HTTP_IN_CHUNK_SIZE;
    if (parser->state == HTTP_IN_CHUNK_SIZE) {
        line[strcspn(line, "; ")] = '\0';
        if (!parse_size(line, 16, &parser->remaining))
            return HTTP_MALFORMED;
        return parser->remaining == 0 ? HTTP_COMPLETE : HTTP_IN_BODY;
    }
    if (!http_head_add(&parser->head, (ByteSpan){.bytes = line, .size = strlen(line)}))
        return HTTP_MALFORMED;
    return *line ? HTTP_IN_HEAD : after_head(parser);
}

static ByteSpan take_body(HttpParser *parser, ByteSpan *input)
{
    parser->head_size = 0;
    if (parser->remaining < 0)
        return byte_span_take(input, input->size);
    const ByteSpan piece = byte_span_take(input, (size_t)MIN((uint64_t)parser->remaining, input->size));
    parser->remaining -= (int64_t)piece.size;
    if (parser->remaining == 0)
        parser->state = parser->head.chunked ? HTTP_IN_CHUNK_END : HTTP_COMPLETE;
    return piece;
}

ByteSpan http_parse(HttpParser *parser, ByteSpan *input)
{
    while (input->size > 0 && http_wants_more(parser)) {
        if (parser->state == HTTP_IN_BODY)
            return take_body(parser, input);
        char *line = take_line(parser, input);
        if (parser->head_size > HTTP_HEAD_LIMIT)
            parser->state = HTTP_MALFORMED;
        else if (line)
            parser->state = after_line(parser, line);
    }
    return (ByteSpan){.bytes = input->bytes, .size = 0};
}

// The first words of a text or an HTML page.
static const char *excerpt(Arena *arena, const char *body)
{
    const GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW;
    const char *gaps = body[strspn(body, " \t\r\n")] == '<'
                           ? "(?:<(head|style|script)\\b.*?(?:</\\1>|$)|<[^>]*+>?|\\s++)++"
                           : "[ \t\r\n]+";
    g_autoptr(GRegex) gap = g_regex_new(gaps, flags, 0, NULL);
    g_autofree char *words = g_regex_replace_literal(gap, body, -1, 0, " ", 0, NULL);
    const char *safe = text_keep(arena, words ? g_strstrip(words) : "");
    if (g_utf8_strlen(safe, -1) <= EXCERPT_LENGTH)
        return safe;
    return arena_printf(arena, "%.*s…", (int)(g_utf8_offset_to_pointer(safe, EXCERPT_LENGTH) - safe), safe);
}

// Gateways like to quote the request that they refuse.
static const char *without_credentials(Arena *arena, const char *body)
{
    g_autoptr(GRegex) credentials =
        g_regex_new("(Bearer|Authorization\\W+Basic) [\\w.~+/=:-]{8,}", G_REGEX_RAW, 0, NULL);
    return text_or(arena_own(arena, g_regex_replace(credentials, body, -1, 0, "\\1 ***", 0, NULL), g_free),
                   "");
}

Outcome http_refusal(Arena *arena, int status, const GString *body)
{
    const char *text = without_credentials(arena, body->str);
    const cJSON *json = json_parse(arena, text, strlen(text));
    const char *message = text_or(json_keep(arena, json, "message"), NULL);
    const char *words = message ? message : excerpt(arena, text);
    Outcome outcome = outcome_of_status(status, words);
    // The API server answers with a Status, or in Go's stock words. Any other 404 is a gateway's.
    const bool from_api_server =
        text_is(json_text(json, "kind"), "Status") || text_has(words, "404 page not found");
    if (!from_api_server)
        outcome.kind = outcome_kind_of_http(status);
    if (status == HTTP_UNAUTHORIZED)
        outcome.error = arena_printf(arena, "the credentials were not accepted (HTTP 401: %s)",
                                     text_or(words, "Unauthorized"));
    else if (!message)
        outcome.error = arena_printf(arena, "HTTP %d%s%s", status, *words ? ": " : "", words);
    return outcome;
}
