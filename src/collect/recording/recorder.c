// Decides when a segment begins and when one goes, and writes frames a chunk at a time.
#include "collect/recording/archive.h"
#include "collect/recording/decoder.h"
#include "collect/recording/encoder.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

// A jump applies one keyframe and at most this many bytes of frames, before their compression.
constexpr int SEGMENT_SECONDS = HOUR;
constexpr int SEGMENT_CHANGES = 12 * MIB;
// Whole segments go, so each is a small part of what may be kept.
constexpr int SEGMENTS_PER_LIMIT = 8;
constexpr int RETRY_SECONDS = 10;
constexpr int PRIVATE_SECONDS = 4 * HOUR;
constexpr int PRIVATE_BYTES = 48 * MIB;

struct Recorder {
    Archive *archive;
    char *path; // NULL if it is private
    ino_t inode;
    RecordingLimits limits;
    GArray *segments;
    Encoder *encoder;
    const Snapshot *waiting;
    double heard_at; // the time of the last snapshot that was offered
    bool continuous; // the last segment is ours, and nothing has been missed since
    bool silenced;   // a gap lies before the next snapshot
    bool inherited;  // the file had segments when it was opened
    bool claimed;    // with a namespace
    // The frame that is being written.
    enum { IDLE, ENCODING, ENCODED } stage;
    GString *bytes;
    Segment segment; // as it will be with that frame
    gint64 next_chunk;
    gint64 changes, changes_stored; // the bytes of the segment's frames after its first
    // What is to go.
    bool check_limits, has_leftovers;
    int savings;
    GError *trouble;
    double retry_at;
};

struct Saving {
    Recorder *recorder;
    Archive *archive;
    char *path;
    GArray *segments; // that are still to be copied
    gint64 next_chunk;
    GError *error;
};

static Segment *newest(const Recorder *recorder)
{
    GArray *segments = recorder->segments;
    return segments->len ? &g_array_index(segments, Segment, segments->len - 1) : NULL;
}

static Recorder *recorder_new(Archive *archive, RecordingLimits limits, GError **error)
{
    if (!archive)
        return NULL;
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){.archive = archive,
                           .limits = limits,
                           .segments = g_array_new(FALSE, FALSE, sizeof(Segment)),
                           .encoder = encoder_new(),
                           .bytes = g_string_new(NULL),
                           .has_leftovers = true};
    const bool sound = archive_segments(archive, recorder->segments, error);
    recorder->inherited = recorder->segments->len > 0;
    if (!sound)
        g_clear_pointer(&recorder, recorder_close);
    return recorder;
}

Recorder *recorder_open(const char *path, const Snapshot *identity, RecordingLimits limits, GError **error)
{
    Archive *archive = archive_open(path, false, error);
    if (archive && limits.durable && !archive_make_durable(archive, error))
        g_clear_pointer(&archive, archive_close);
    Recorder *recorder = recorder_new(archive, limits, error);
    if (recorder && !archive_claim(recorder->archive, identity->context, identity->namespace, error))
        g_clear_pointer(&recorder, recorder_close);
    struct stat file;
    if (recorder && stat(path, &file) == 0) {
        recorder->path = g_strdup(path);
        recorder->inode = file.st_ino;
    }
    return recorder;
}

Recorder *recorder_open_private(GError **error)
{
    RecordingLimits limits = {.keep = PRIVATE_SECONDS, .bytes = PRIVATE_BYTES};
    Archive *archive = archive_open_private(&limits.bytes, error);
    return recorder_new(archive, limits, error);
}

void recorder_close(Recorder *recorder)
{
    if (!recorder)
        return;
    archive_close(recorder->archive);
    g_free(recorder->path);
    g_array_unref(recorder->segments);
    encoder_free(recorder->encoder);
    snapshot_unref(recorder->waiting);
    g_string_free(recorder->bytes, TRUE);
    g_clear_error(&recorder->trouble);
    g_free(recorder);
}

void recorder_offer(Recorder *recorder, const Snapshot *snapshot)
{
    recorder->silenced |= follows_silence(snapshot, recorder->heard_at);
    recorder->heard_at = snapshot->taken_at;
    const bool resting = recorder->trouble && fabs(snapshot->taken_at - recorder->retry_at) < RETRY_SECONDS;
    // Until its namespace is found, it may turn out not to belong with what the file has.
    const bool doubtful = !snapshot->namespace && recorder->inherited;
    const Snapshot *earlier = recorder->waiting;
    recorder->waiting = resting || doubtful ? NULL : snapshot_ref(snapshot);
    snapshot_unref(earlier);
}

const GError *recorder_trouble(const Recorder *recorder)
{
    return recorder->trouble;
}

static bool is_segment_full(const Recorder *recorder, double now)
{
    const RecordingLimits limits = recorder->limits;
    const double age = now - newest(recorder)->began;
    return age >= SEGMENT_SECONDS || recorder->changes >= SEGMENT_CHANGES ||
           (limits.keep > 0 && age >= limits.keep / SEGMENTS_PER_LIMIT) ||
           (limits.bytes > 0 && recorder->changes_stored >= limits.bytes / SEGMENTS_PER_LIMIT);
}

// Writes to a deleted file succeed, and nobody ever sees them.
static bool check_file(const Recorder *recorder, GError **error)
{
    struct stat file;
    const bool gone = recorder->path &&
                      (stat(recorder->path, &file) == 0 ? file.st_ino != recorder->inode : errno == ENOENT);
    return !gone || recording_fail(error, RECORDING_GONE, "%s was deleted or moved", recorder->path);
}

static bool begin_frame(Recorder *recorder, GError **error)
{
    const Snapshot *snapshot = recorder->waiting;
    if (!check_file(recorder, error))
        return false;
    if (!recorder->claimed &&
        !archive_claim(recorder->archive, snapshot->context, snapshot->namespace, error))
        return false;
    recorder->claimed = snapshot->namespace;
    const Segment *last = newest(recorder);
    // Times in the file never go back, even if the clock does.
    const double now = fmin(fmax(snapshot->taken_at, last ? last->ended : 0), LATEST_TIME);
    const bool joined = last && recorder->continuous && !recorder->silenced;
    recorder->next_chunk = last ? last->last + 1 : 1;
    if (joined && !is_segment_full(recorder, now)) {
        recorder->segment = *last;
    } else {
        encoder_reset(recorder->encoder);
        recorder->segment = (Segment){.first = recorder->next_chunk, .began = now, .joined = joined};
        recorder->changes = recorder->changes_stored = 0;
    }
    recorder->segment.ended = now;
    recorder->silenced = false;
    recorder->stage = ENCODING;
    encoder_begin(recorder->encoder, g_steal_pointer(&recorder->waiting), recorder->bytes);
    return true;
}

// With less than zlib's usual memory, which a chunk could not fill.
static GBytes *pack(const char *bytes, size_t size)
{
    constexpr int LEVEL = 5;
    constexpr int WINDOW_BITS = 14;
    constexpr int MEMORY_LEVEL = 6;
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = (uInt)size};
    if (deflateInit2(&stream, LEVEL, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, size);
    Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

static bool write_chunk(Recorder *recorder, GError **error)
{
    const size_t size = MIN(recorder->bytes->len, CHUNK_SIZE);
    g_autoptr(GBytes) packed = pack(recorder->bytes->str, size);
    Segment *segment = &recorder->segment, *last = newest(recorder);
    const Chunk chunk = {.at = segment->ended,
                         .closes = recorder->stage == ENCODED && size == recorder->bytes->len,
                         .packed = g_bytes_get_data(packed, NULL),
                         .size = g_bytes_get_size(packed)};
    segment->last = recorder->next_chunk++;
    if (!archive_put(recorder->archive, segment->last, &chunk, chunk.closes ? segment : NULL, error))
        return false;
    g_string_erase(recorder->bytes, 0, (gssize)size);
    recorder->check_limits = true;
    const bool is_keyframe = !last || last->first != segment->first;
    recorder->changes += is_keyframe ? 0 : (gint64)size;
    recorder->changes_stored += is_keyframe ? 0 : (gint64)chunk.size;
    if (!chunk.closes)
        return true;
    if (is_keyframe)
        g_array_append_val(recorder->segments, *segment);
    else
        *last = *segment;
    recorder->stage = IDLE;
    recorder->continuous = true;
    g_clear_error(&recorder->trouble);
    return true;
}

// Gaps do not count, so that neither a restart after weeks nor a clock that leaps ahead costs what is there.
static double seconds_after_oldest(const Recorder *recorder)
{
    const Segment *segments = (const void *)recorder->segments->data;
    double seconds = 0;
    for (guint i = 1; i < recorder->segments->len; i++)
        seconds += segments[i].ended - (segments[i].joined ? segments[i - 1].ended : segments[i].began);
    return seconds;
}

// The newest segment always stays.
static bool drop_oldest_if_due(Recorder *recorder, GError **error)
{
    const RecordingLimits limits = recorder->limits;
    const Segment *oldest =
        recorder->segments->len > 1 ? &g_array_index(recorder->segments, Segment, 0) : NULL;
    recorder->check_limits =
        oldest && ((limits.keep > 0 && seconds_after_oldest(recorder) > limits.keep) ||
                   (limits.bytes > 0 && archive_bytes(recorder->archive) + 2 * CHUNK_SIZE > limits.bytes));
    if (!recorder->check_limits)
        return true;
    if (!archive_drop_segment(recorder->archive, oldest, error))
        return false;
    g_array_remove_index(recorder->segments, 0);
    recorder->has_leftovers = true;
    return true;
}

static bool drop_leftovers(Recorder *recorder, GError **error)
{
    const gint64 first = recorder->segments->len ? g_array_index(recorder->segments, Segment, 0).first : 0;
    bool done = false;
    const bool dropped = archive_drop_chunks(recorder->archive, first, &done, error);
    recorder->has_leftovers = !done;
    return dropped;
}

// Holds no snapshot while it cannot write, and so goes on with a keyframe.
static void break_off(Recorder *recorder, GError *error)
{
    g_clear_error(&recorder->trouble);
    recorder->trouble = error;
    recorder->retry_at = recorder->heard_at;
    recorder->stage = IDLE;
    recorder->continuous = recorder->check_limits = false;
    g_string_truncate(recorder->bytes, 0);
    encoder_reset(recorder->encoder);
    g_clear_pointer(&recorder->waiting, snapshot_unref);
}

// False if there was nothing to do.
static bool step(Recorder *recorder, GError **error)
{
    const bool busy = recorder->stage != IDLE;
    if (recorder->has_leftovers && (busy || !recorder->trouble))
        drop_leftovers(recorder, error);
    else if (recorder->check_limits && !recorder->savings)
        drop_oldest_if_due(recorder, error);
    else if (recorder->stage == ENCODED || recorder->bytes->len >= CHUNK_SIZE)
        write_chunk(recorder, error);
    else if (busy)
        recorder->stage = encoder_step(recorder->encoder, recorder->bytes) ? ENCODED : ENCODING;
    else if (recorder->waiting)
        begin_frame(recorder, error);
    else
        return false;
    return true;
}

bool recorder_work(Recorder *recorder, Deadline deadline)
{
    do {
        GError *error = NULL;
        if (!step(recorder, &error))
            return true;
        if (error)
            break_off(recorder, error);
    } while (!deadline_passed(deadline));
    return false;
}

Saving *recorder_save(Recorder *recorder, const char *path, GError **error)
{
    if (!recorder->segments->len) {
        recording_fail(error, RECORDING_NO_MOMENT, "nothing has been recorded yet");
        return NULL;
    }
    Archive *archive = archive_open(path, true, error);
    if (!archive)
        return NULL;
    Saving *saving = g_new(Saving, 1);
    *saving = (Saving){.recorder = recorder,
                       .archive = archive,
                       .path = g_strdup(path),
                       .segments = g_array_copy(recorder->segments)};
    archive_copy_claim(archive, recorder->archive, &saving->error);
    recorder->savings++;
    return saving;
}

bool saving_work(Saving *saving, Deadline deadline)
{
    while (saving->segments->len && !saving->error) {
        const Segment *segment = &g_array_index(saving->segments, Segment, 0);
        const gint64 id = MAX(saving->next_chunk, segment->first);
        const bool is_last = id == segment->last;
        Chunk chunk;
        if (archive_get(saving->recorder->archive, id, &chunk, &saving->error) &&
            archive_put(saving->archive, id, &chunk, is_last ? segment : NULL, &saving->error) && is_last)
            g_array_remove_index(saving->segments, 0);
        saving->next_chunk = id + 1;
        if (deadline_passed(deadline))
            break;
    }
    return !saving->segments->len || saving->error;
}

bool saving_end(Saving *saving, GError **error)
{
    if (saving->segments->len && !saving->error)
        recording_fail(&saving->error, RECORDING_UNUSABLE, "saving to %s was stopped", saving->path);
    const bool whole = !saving->error;
    archive_close(saving->archive);
    if (!whole) {
        unlink(saving->path);
        g_propagate_error(error, saving->error);
    }
    saving->recorder->savings--;
    g_array_unref(saving->segments);
    g_free(saving->path);
    g_free(saving);
    return whole;
}
