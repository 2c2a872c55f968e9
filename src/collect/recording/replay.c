// Finds the segment of a moment, and applies its frames: from where it stands, or else from the keyframe.
#include "collect/recording/archive.h"
#include "collect/recording/decoder.h"

#include <zlib.h>

// A keyframe of a million apps is smaller, and no frame shrinks to so small a part.
constexpr int LARGEST_FRAME = 1024 * MIB;
constexpr int SMALL_FRAME = 16 * MIB;
constexpr int BEST_RATIO = 200;

struct Replay {
    char *path;
    Archive *archive;
    GArray *segments, *stretches;
    z_stream inflater;
    // Where it stands.
    Decoder *decoder;
    gint64 first_chunk, next_chunk;
    double at;
    const Snapshot *snapshot; // NULL if frames have been applied since
};

static void forget_place(Replay *replay)
{
    g_clear_pointer(&replay->snapshot, snapshot_unref);
    g_clear_pointer(&replay->decoder, decoder_free);
}

Replay *replay_open(const char *path, GError **error)
{
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){.path = g_strdup(path),
                       .segments = g_array_new(FALSE, FALSE, sizeof(Segment)),
                       .stretches = g_array_new(FALSE, FALSE, sizeof(Stretch))};
    if (inflateInit(&replay->inflater) != Z_OK)
        g_error("out of memory");
    if (!replay_refresh(replay, error))
        g_clear_pointer(&replay, replay_close);
    return replay;
}

void replay_close(Replay *replay)
{
    if (!replay)
        return;
    forget_place(replay);
    archive_close(replay->archive);
    inflateEnd(&replay->inflater);
    g_array_unref(replay->segments);
    g_array_unref(replay->stretches);
    g_free(replay->path);
    g_free(replay);
}

static void join_segments(Replay *replay)
{
    GArray *stretches = g_array_set_size(replay->stretches, 0);
    for (guint i = 0; i < replay->segments->len; i++) {
        const Segment *segment = &g_array_index(replay->segments, Segment, i);
        const Stretch stretch = {.from = segment->began, .to = segment->ended};
        if (i && segment->joined)
            g_array_index(stretches, Stretch, stretches->len - 1).to = stretch.to;
        else
            g_array_append_val(stretches, stretch);
    }
}

bool replay_refresh(Replay *replay, GError **error)
{
    if (!replay->archive || archive_is_outdated(replay->archive)) {
        Archive *archive = archive_open_reading(replay->path, error);
        if (!archive)
            return false;
        archive_close(replay->archive);
        replay->archive = archive;
        forget_place(replay);
    }
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    if (!archive_segments(replay->archive, segments, error))
        return false;
    if (!segments->len)
        return recording_fail(error, RECORDING_NO_MOMENT, "%s holds no moment yet", replay->path);
    g_array_unref(replay->segments);
    replay->segments = g_steal_pointer(&segments);
    join_segments(replay);
    return true;
}

const GArray *replay_stretches(const Replay *replay)
{
    return replay->stretches;
}

// zlib's checksum finds a chunk that has changed.
static bool unpack(Replay *replay, const Chunk *chunk, GString *frame)
{
    z_stream *stream = &replay->inflater;
    const size_t start = frame->len;
    inflateReset(stream);
    stream->next_in = (Bytef *)chunk->packed;
    stream->avail_in = (uInt)chunk->size;
    stream->next_out = (Bytef *)g_string_set_size(frame, start + CHUNK_SIZE)->str + start;
    stream->avail_out = CHUNK_SIZE;
    const bool whole = inflate(stream, Z_FINISH) == Z_STREAM_END;
    g_string_truncate(frame, start + stream->total_out);
    return whole;
}

static bool advance(Replay *replay, const Segment *segment, double time, GError **error)
{
    g_autoptr(GString) frame = g_string_new(NULL);
    size_t stored = 0;
    for (; replay->next_chunk <= segment->last; replay->next_chunk++) {
        Chunk chunk;
        if (!archive_get(replay->archive, replay->next_chunk, &chunk, error))
            return false;
        if (chunk.at > time)
            break;
        stored += chunk.size;
        if (!unpack(replay, &chunk, frame) ||
            frame->len > MIN(SMALL_FRAME + stored * BEST_RATIO, LARGEST_FRAME))
            return archive_damaged(replay->archive, error);
        if (!chunk.closes)
            continue;
        g_clear_pointer(&replay->snapshot, snapshot_unref);
        if (!decoder_apply(replay->decoder, frame->str, frame->len, stored))
            return archive_damaged(replay->archive, error);
        replay->at = chunk.at;
        g_string_truncate(frame, 0);
        stored = 0;
    }
    return (!stored && replay->next_chunk > segment->first) || archive_damaged(replay->archive, error);
}

static bool go_to(Replay *replay, double time, GError **error)
{
    const Segment *segment = NULL;
    for (guint i = 0; i < replay->segments->len && g_array_index(replay->segments, Segment, i).began <= time;
         i++)
        segment = &g_array_index(replay->segments, Segment, i);
    if (!segment)
        return recording_fail(error, RECORDING_NO_MOMENT, "%s begins after that time", replay->path);
    if (!replay->decoder || replay->first_chunk != segment->first || time < replay->at) {
        forget_place(replay);
        replay->decoder = decoder_new();
        replay->first_chunk = replay->next_chunk = segment->first;
    }
    archive_hold(replay->archive);
    const bool arrived = advance(replay, segment, time, error);
    archive_release(replay->archive);
    if (!arrived)
        forget_place(replay);
    return arrived;
}

const Snapshot *replay_at(Replay *replay, double time, GError **error)
{
    // What looks like damage may be a segment that its writer has dropped meanwhile.
    if (!go_to(replay, time, NULL) && !(replay_refresh(replay, error) && go_to(replay, time, error)))
        return NULL;
    replay->snapshot = replay->snapshot ? replay->snapshot : decoder_publish(replay->decoder);
    return snapshot_ref(replay->snapshot);
}

// Chunks have consecutive ids, in the order of their times.
static double find_neighbour(Replay *replay, double time, bool later)
{
    gint64 low = g_array_index(replay->segments, Segment, 0).first;
    gint64 high = g_array_index(replay->segments, Segment, replay->segments->len - 1).last;
    double found = NAN;
    while (low <= high) {
        const gint64 middle = low + (high - low) / 2;
        Chunk chunk;
        const bool exists = archive_get(replay->archive, middle, &chunk, NULL);
        const bool is_after = exists && (later ? chunk.at > time : chunk.at >= time);
        if (exists && is_after == later)
            found = chunk.at;
        if (is_after)
            high = middle - 1;
        else
            low = middle + 1;
    }
    return found;
}

double replay_next(Replay *replay, double time)
{
    return find_neighbour(replay, time, true);
}

double replay_previous(Replay *replay, double time)
{
    return find_neighbour(replay, time, false);
}
