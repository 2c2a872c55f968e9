// Inflates or copies, and stops at the limit for any value.
#include "decode/inflater.h"

#include "decode/cache.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

constexpr int GZIP_WINDOW_BITS = 16 + MAX_WBITS;

struct Inflater {
    z_stream stream; // its counters also serve a plain value
    bool gzipped, flushed;
    const char *error;
};

static void end_stream(void *stream)
{
    inflateEnd(stream);
}

Inflater *inflater_new(Arena *arena, const char *bytes, size_t size)
{
    Inflater *inflater = ARENA_NEW(arena, Inflater, 1);
    *inflater = (Inflater){.stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)size},
                           .gzipped = size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0,
                           .flushed = size > 4 && memcmp(bytes + size - 4, "\0\0\xff\xff", 4) == 0};
    if (inflater->gzipped && inflateInit2(&inflater->stream, GZIP_WINDOW_BITS) == Z_OK)
        arena_own(arena, &inflater->stream, end_stream);
    return inflater;
}

static bool copy_some(z_stream *stream, GString *out, size_t most)
{
    const uInt size = (uInt)MIN(most, stream->avail_in);
    g_string_append_len(out, (const char *)stream->next_in + stream->total_out, size);
    stream->total_out += size;
    stream->avail_in -= size;
    return stream->avail_in > 0;
}

static bool inflate_some(Inflater *inflater, GString *out, size_t most)
{
    z_stream *stream = &inflater->stream;
    g_string_set_size(out, out->len + most);
    stream->next_out = (Bytef *)out->str + out->len - most;
    stream->avail_out = (uInt)most;
    const int status = inflate(stream, Z_NO_FLUSH);
    g_string_truncate(out, out->len - stream->avail_out);
    // Argo CD before 2.13 flushes the stream and never ends it.
    if (status != Z_OK && status != Z_STREAM_END && !(status == Z_BUF_ERROR && inflater->flushed))
        inflater->error = "the value is damaged: it is not whole gzip data";
    return status == Z_OK;
}

bool inflater_read(Inflater *inflater, GString *out, size_t most)
{
    const bool more =
        inflater->gzipped ? inflate_some(inflater, out, most) : copy_some(&inflater->stream, out, most);
    if (inflater->stream.total_out > CACHE_VALUE_LIMIT)
        inflater->error = "the value inflates to more than 64 MiB";
    return more && !inflater->error;
}

const char *inflater_error(const Inflater *inflater)
{
    return inflater->error;
}
