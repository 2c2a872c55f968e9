// The SQLite database of a recording: frames in compressed chunks, and the segments that they make up.
#pragma once

#include "collect/recording/recording.h"

typedef struct Archive Archive;

// Of a chunk before it is compressed. Compressing one takes about a millisecond.
constexpr int CHUNK_SIZE = 24 * KIB;

// A keyframe and the frames after it. It names only chunks of whole frames.
typedef struct {
    gint64 first, last;
    double began, ended;
    bool joined; // no gap lies before it
} Segment;

typedef struct {
    double at;
    bool closes;        // its frame
    const void *packed; // lasts until the next chunk is read
    size_t size;
} Chunk;

// For writing: only one at a time can. `fresh` refuses a file that exists.
Archive *archive_open(const char *path, bool fresh, GError **error);
bool archive_make_durable(Archive *archive, GError **error);
// In a file without a name or, failing that, in memory; `*bytes` is lowered to what that may take.
Archive *archive_open_private(gint64 *bytes, GError **error);
Archive *archive_open_reading(const char *path, GError **error);
// Takes NULL too.
void archive_close(Archive *archive);
// Must one that is being read be opened again to see what has changed?
bool archive_is_outdated(const Archive *archive);

// Replaces the content of `segments`, oldest first.
bool archive_segments(Archive *archive, GArray *segments, GError **error);
bool archive_get(Archive *archive, gint64 id, Chunk *chunk, GError **error);
// Both or neither are written. `segment` may be NULL.
bool archive_put(Archive *archive, gint64 id, const Chunk *chunk, const Segment *segment, GError **error);
bool archive_drop_segment(Archive *archive, const Segment *segment, GError **error);
// Deletes a few of the chunks before `id`, and says whether that was all.
bool archive_drop_chunks(Archive *archive, gint64 id, bool *done, GError **error);
// Without the pages that are free for reuse.
gint64 archive_bytes(Archive *archive);
// Notes whose recording it is, or fails if it is another's. A NULL namespace goes with any.
bool archive_claim(Archive *archive, const char *context, const char *namespace, GError **error);
bool archive_copy_claim(Archive *to, Archive *from, GError **error);
// Between these two, reads are of one state of the file, and much faster.
void archive_hold(Archive *archive);
void archive_release(Archive *archive);

// Sets the error and returns false.
bool recording_fail(GError **error, RecordingError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool archive_damaged(const Archive *archive, GError **error);
