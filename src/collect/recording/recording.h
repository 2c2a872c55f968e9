// Stores successive snapshots in a file, and gives back the one of any moment. See docs/recording-format.md.
//
// Nothing here keeps a timer or reads the clock: times are those of the snapshots.
#pragma once

#include "model/snapshot.h"

#define RECORDING_ERROR g_quark_from_static_string("recording")
typedef enum {
    RECORDING_UNUSABLE, // the system refuses, or the disk is full
    RECORDING_FOREIGN,  // the file is something else, or exists and must not
    RECORDING_NEWER,
    RECORDING_DAMAGED,
    RECORDING_BUSY,     // it has a writer
    RECORDING_MISMATCH, // it is of another context or namespace
    RECORDING_NO_MOMENT,
    RECORDING_GONE,
} RecordingError;

typedef struct Recorder Recorder;
typedef struct Saving Saving;
typedef struct Replay Replay;

// The oldest moments go when either is passed. 0 sets no limit.
typedef struct {
    double keep; // in seconds
    gint64 bytes;
    bool durable; // it waits for the disk, so that a power cut cannot damage the file
} RecordingLimits;

// Creates the file, or goes on in it. Of `identity` it reads the context, and the namespace if that is known.
Recorder *recorder_open(const char *path, const Snapshot *identity, RecordingLimits limits, GError **error);
// Holds the last few hours for recorder_save, and leaves nothing behind.
Recorder *recorder_open_private(GError **error);
// Drops what recorder_work has not yet written. Its Savings must have ended. Takes NULL too.
void recorder_close(Recorder *recorder);

// Takes a reference, which it holds until the next snapshot is written. Of those that are offered while it is
// busy, it writes the last. One that follows_silence has a gap before it.
void recorder_offer(Recorder *recorder, const Snapshot *snapshot);
// True when nothing is left to do. Each call makes progress, however early the deadline.
bool recorder_work(Recorder *recorder, Deadline deadline);
// Why it is not recording at present; else NULL. It tries again with later snapshots.
const GError *recorder_trouble(const Recorder *recorder);

// Begins to copy what has been written so far to a file that does not exist yet.
Saving *recorder_save(Recorder *recorder, const char *path, GError **error);
// True when it is over, for better or worse.
bool saving_work(Saving *saving, Deadline deadline);
// Frees it. Unless the copy is whole, it removes the file and returns false.
bool saving_end(Saving *saving, GError **error);

typedef struct {
    double from, to;
} Stretch;

Replay *replay_open(const char *path, GError **error);
// Its snapshots stay valid. Takes NULL too.
void replay_close(Replay *replay);
// Takes in what a writer has added or dropped since.
bool replay_refresh(Replay *replay, GError **error);
// The Stretches, oldest first, with a gap between any two. There is at least one. They last until a refresh.
const GArray *replay_stretches(const Replay *replay);
// The last snapshot at or before that time, also for a time in a gap. The caller owns a reference.
const Snapshot *replay_at(Replay *replay, double time, GError **error);
// The time of the nearest snapshot after or before that time; NAN if there is none.
double replay_next(Replay *replay, double time);
double replay_previous(Replay *replay, double time);
