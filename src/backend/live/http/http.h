// HTTP responses as bytes, where libcurl does not read them for us: on a tunnel and through one. No I/O.
#pragma once

#include "backend/backend.h"
#include "util/arena.h"

constexpr int HTTP_HEAD_LIMIT = 64 * KIB;
constexpr int HTTP_ERROR_BODY_LIMIT = 16 * KIB;

typedef struct {
    int status;         // 0 until the status line has come
    int64_t length;     // of the body; negative if not given
    double date;        // 0 if not given
    double retry_after; // seconds
    bool chunked, gzip;
    char websocket_accept[32];
} HttpHead;

typedef enum {
    HTTP_IN_HEAD,
    HTTP_IN_CHUNK_SIZE,
    HTTP_IN_BODY,
    HTTP_IN_CHUNK_END,
    HTTP_COMPLETE, // after a 101, what is left of the input belongs to the new protocol
    HTTP_MALFORMED,
} HttpState;

// Starts zeroed.
typedef struct {
    HttpState state;
    HttpHead head;
    int64_t remaining; // of the body or the chunk; negative if the body ends with the connection
    size_t head_size, line_size;
    char line[256]; // no line that matters is longer
} HttpParser;

typedef struct {
    const char *bytes;
    size_t size;
} ByteSpan;

// Splits off the first bytes.
static inline ByteSpan byte_span_take(ByteSpan *span, size_t most)
{
    const ByteSpan taken = {.bytes = span->bytes, .size = MIN(most, span->size)};
    *span = (ByteSpan){.bytes = span->bytes + taken.size, .size = span->size - taken.size};
    return taken;
}

// Takes in one line of a head; a status line starts it afresh. False if that comes malformed or not first.
bool http_head_add(HttpHead *head, ByteSpan line);

// Consumes `input` up to the end of the next piece of body, and returns that piece, which may be empty.
// It points into the input.
ByteSpan http_parse(HttpParser *parser, ByteSpan *input);

static inline bool http_wants_more(const HttpParser *parser)
{
    return parser->state != HTTP_COMPLETE && parser->state != HTTP_MALFORMED;
}

static inline bool http_is_success(int status)
{
    return status / 100 == 2;
}

// Why a request was refused, from the start of the response's body. The text lives in the arena.
Outcome http_refusal(Arena *arena, int status, const GString *body);
